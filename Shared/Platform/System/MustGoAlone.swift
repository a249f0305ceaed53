/// The outcome of a write that was not carried out, because it would have delayed the outcomes of those that came with
/// it. One that comes alone never has it.
package struct MustGoAlone: Error {
    package init() {}
}
