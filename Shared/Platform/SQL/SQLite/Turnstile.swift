import VirgaSystem

/// Lets so many pieces of work in at a time. The turns that wait get a place each in rotation.
@EventLoop
final class Turnstile {
    private var freePlaces: Int
    /// No turn's line is empty.
    private var lines: [Turn: ArraySlice<UnsafeContinuation<Void, Never>>] = [:]
    private var rotation: ArraySlice<Turn> = []
    private(set) var backlog = 0

    nonisolated init(places: Int) { freePlaces = places }

    /// Call `leave` afterwards.
    func enter(_ turn: Turn) async {
        await EventLoop.wait(unless: takeFreePlace()) { continuation in
            if lines[turn] == nil { rotation.append(turn) }
            lines[turn, default: []].append(continuation)
            backlog += 1
        }
    }

    private func takeFreePlace() -> Bool {
        guard freePlaces > 0 else { return false }
        freePlaces -= 1
        return true
    }

    func leave() {
        guard let turn = rotation.popFirst() else {
            freePlaces += 1
            return
        }
        backlog -= 1
        lines[turn]?.popFirst()?.resume()
        if lines[turn]?.isEmpty == true { lines[turn] = nil } else { rotation.append(turn) }
    }
}
