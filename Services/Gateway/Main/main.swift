import VirgaGateway

GatewayProgram.run()
