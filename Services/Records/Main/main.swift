import VirgaRecords

RecordsProgram.run()
