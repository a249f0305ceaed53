import VirgaModel

/// How a share's participants change. `newID` names each participant that is added.
extension Share {
    /// Applies an owner's or administrator's edit. `write`'s identities must have their users filled in where known.
    ///
    /// Only accepting makes someone a participant, so the status that a request claims is ignored, except REMOVED.
    mutating func apply(_ write: ShareWrite, newID: () -> Text) throws(VirgaError) {
        publicPermission = write.publicPermission ?? publicPermission
        if write.setsParticipants {
            var kept = participants.filter { $0.role == .owner }
            for wanted in write.participants where wanted.role != .owner && wanted.status != .removed {
                guard !kept.contains(where: wanted.isSamePerson) else { continue }
                let known = participants.first(where: wanted.isSamePerson)
                guard known != nil || wanted.identity.user ?? wanted.identity.email ?? wanted.identity.phone != nil
                else {
                    throw VirgaError(
                        .badRequest, "A participant needs the email address, phone number or record name of a user")
                }
                var participant = known ?? wanted
                if known == nil { (participant.id, participant.status) = (newID(), .invited) }
                (participant.role, participant.permission) = (wanted.role, wanted.permission)
                kept.append(participant)
            }
            participants = kept
        }
        participants.removeAll { $0.role == .publicUser && publicPermission == .none }
        for index in participants.indices where participants[index].role == .publicUser {
            participants[index].permission = publicPermission
        }
        try checkSize()
    }

    /// The user's place in the share, or the one that an open link offers.
    func place(for identity: UserIdentity) -> Participant? {
        participant(identity.user)
            ?? participants.first {
                $0.identity.user == nil && identity.email != nil && $0.identity.email?.lowercased == identity.email
            }
            ?? (publicPermission == .none
                ? nil
                : Participant(
                    id: "", identity: identity.withoutAddresses, role: .publicUser, permission: publicPermission,
                    status: .invited))
    }

    /// Joins the user to the place that `place(for:)` gave.
    mutating func accept(_ place: Participant, as identity: UserIdentity, newID: () -> Text) throws(VirgaError)
        -> Participant
    {
        var joined = place
        joined.status = .accepted
        joined.identity = identity.withoutAddresses
        (joined.identity.email, joined.identity.phone) = (place.identity.email, place.identity.phone)
        if let index = participants.firstIndex(where: { $0.id == place.id }) {
            participants[index] = joined
        } else {
            joined.id = newID()
            participants.append(joined)
        }
        try checkSize()
        return joined
    }

    private func checkSize() throws(VirgaError) {
        guard participants.count > Limits.participantsPerShare else { return }
        throw VirgaError(.badRequest, "A share is limited to \(Limits.participantsPerShare) participants")
    }
}

extension UserIdentity {
    /// Nobody learns a user's address from Virga; they only get back one that they gave.
    var withoutAddresses: UserIdentity { UserIdentity(user: user, givenName: givenName, familyName: familyName) }
}
