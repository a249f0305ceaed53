import VirgaSQL

extension StoreFormat {
    /// Users, zones and records are named by blobs of UTF-8. A column named after a message holds its protobuf bytes.
    ///
    /// A tenant is erased in this order, so the tables that background work would act on come first.
    package static let records = StoreFormat(
        of: .records, isLarge: true, shardColumn: "home",
        tables: [
            OutboxTable.definition,
            JournalTable.definition,
            JournalEntryTable.definition,
            JournalEndTable.definition,
            OutgoingTaskTable.definition,
            PendingRemovalTable.definition,
            HistoryPeriodTable.definition,
            HistoryErasureTable.definition,
            RevivalTable.definition,
            CascadeTable.definition,
            ZoneJobTable.definition,
            DeletedMemberTable.definition,
            RecountTable.definition,
            IndexBacklogTable.definition,
            IndexTable.definition,
            SessionTable.definition,
            PendingUploadTable.definition,
            ZoneTable.definition,

            InstallationTable.definition,
            BackupLogTable.definition,
            EncryptionKeyTable.definition,
            TenantTable.definition,
            DeletedContainerTable.definition,
            AdministratorTable.definition,
            AuditTable.definition,
            APITokenTable.definition,
            ServerKeyTable.definition,
            ProviderTable.definition,
            InterestTable.definition,

            UserTable.definition,
            RoleTable.definition,
            BanTable.definition,
            IdentityTable.definition,
            MailedLinkTable.definition,
            AttemptTable.definition,
            AppleTokenTable.definition,
            RemovalTable.definition,
            UsageTable.definition,

            RecordTable.definition,
            IndexEntryTable.definition,
            LinkTable.definition,
            BlobReferenceTable.definition,
            HistoryTable.definition,
            HistoryBlobTable.definition,
            IdempotentWriteTable.definition,
            HomeTable.definition,

            RecordChangeTable.definition,
            FeedTable.definition,
            EndedEpochTable.definition,
            ZoneChangeTable.definition,

            ShareTable.definition,
            ShareLinkTable.definition,
            ParticipantTable.definition,
            ShareAccessTable.definition,
            SharePageTable.definition,
        ],
        upgrades: [.recordsFromVersion1]
    ) { try $0.installation.create() }
}
