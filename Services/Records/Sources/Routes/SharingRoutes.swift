import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension Routes {
    func serveShareManagement() {
        let (cipher, quota) = (settings.cipher, settings.userQuota)
        writing(SharingService.mailInvitations) {
            try $0.share.caller.require(.public)
            return try InvitationMailing(view: DatabaseView($0.share.caller, in: $1), cipher: cipher).send($0)
        }
        writing(SharingService.rotateLink) { try ShareManagement($0, in: $1).rotateLink() }
        writing(SharingService.offerShare) { try ShareManagement($0.share, in: $1).offer($0) }
        writing(SharingService.withdrawOffer) { try ShareManagement($0, in: $1).withdrawOffer() }
        rpc.serve(SharingService.takeOverShare) { request in
            let tenant = request.share.caller.tenant
            let reply = try await writer.write(turn: Turn(tenant)) {
                try ShareManagement(request.share, in: $0).takeOver(request, quota: quota)
            }
            didWrite()
            guard let zone = reply.destination, !request.isDryRun else { return reply }
            // The hand-over stands whether or not its records have all arrived by the end of the wait.
            try? await ZoneWait.retrying {
                try await readers.read { connection -> Void in
                    try connection.zones.find(zone, tenant: Catalog.load(tenant, in: connection).id)?.requireSettled()
                }
            }
            return reply
        }
        writing(SharingService.removeParticipant) { try ShareManagement($0.share, in: $1).remove($0.participant) }
        reading(SharingService.previewShare) { try ShareDirectory(connection: $1).preview($0.shortGUID) }
        reading(SharingService.listShares) { try ShareDirectory(connection: $1).list($0) }
        reading(SharingService.describeShare) { try ShareDirectory(connection: $1).describe($0) }
        inspecting(SharingService.getSharePage) { try $0.sharePage(of: $1) }
        administering(SharingService.setSharePage) { try $0.setSharePage($1) }
        administering(SharingService.removeSharePage) { try $0.removeSharePage(of: $1) }
    }
}
