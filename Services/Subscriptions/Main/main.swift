import VirgaSubscriptions

SubscriptionsProgram.run()
