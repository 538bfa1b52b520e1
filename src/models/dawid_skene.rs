use crate::drivers::{EvenErrors, Unrestricted};

family_model! {
    /// A full confusion matrix for each worker (Dawid and Skene 1979).
    DawidSkene, "dawid-skene", Unrestricted::PER_WORKER
}

family_model! {
    /// Dawid-Skene with one accuracy for each worker and class, and errors spread evenly.
    ///
    /// Each external label has its own probability for each worker and class.
    ClassConditional, "class-conditional", EvenErrors::PER_CLASS
}

family_model! {
    /// Dawid-Skene with one accuracy for each worker, and errors spread evenly: "one-coin".
    ///
    /// Each external label has one probability for each worker, so it says nothing of the class.
    Homogeneous, "homogeneous", EvenErrors::PER_WORKER
}
