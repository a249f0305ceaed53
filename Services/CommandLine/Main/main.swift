import VirgaCommandLine

CommandLineTool.run()
