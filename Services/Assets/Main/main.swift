import VirgaAssets

AssetsProgram.run()
