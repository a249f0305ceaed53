import VirgaSystem

/// A `Wakeup` for news of a store, which on PostgreSQL reaches every replica.
@EventLoop
package final class StoreWakeup {
    /// A replica can die between its commit and its signal, so the others look for themselves this often.
    private static let longestSharedWait = 1000

    /// How `signal` travels among the topics.
    private static let signalTopic = -1

    /// Hears what any replica announces, this one included.
    package var onTopics: (@EventLoop (Set<Int>) -> Void)?
    private let wakeup = Wakeup()
    private var channel: PostgresChannel?
    private let name: String

    /// `subject` is an identifier that sets one kind of a store's news apart from the rest.
    package init(_ format: StoreFormat, about subject: String = "", settings: Settings) throws {
        name = format.schemaName + subject
        guard case .postgres(let address) = try StoreLocation(of: format, settings: settings) else { return }
        channel = try PostgresServer.at(address).channel()
        channel?.listen(to: name) { [self] topics in
            EventLoop.task { self.hear(topics) }
        }
    }

    package var signals: Int { wakeup.signals }

    package func signal() { announce([Self.signalTopic]) }

    /// For news that concerns only some, and ends no `wait`. A store numbers its few topics from 0.
    package func announce(_ topics: Set<Int>) {
        hear(topics)
        channel?.send(topics, to: name)
    }

    private func hear(_ topics: Set<Int>) {
        if topics.contains(Self.signalTopic) { wakeup.signal() }
        onTopics?(topics)
    }

    /// As `Wakeup.wait`, but it may return early.
    package func wait(after seen: Int, milliseconds: Int) async {
        await wakeup.wait(
            after: seen, milliseconds: channel == nil ? milliseconds : min(milliseconds, Self.longestSharedWait))
    }
}
