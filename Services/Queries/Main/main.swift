import VirgaQueries

QueriesProgram.run()
