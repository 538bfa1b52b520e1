use crate::drivers::Unrestricted;

family_model! {
    /// One confusion matrix for all workers.
    ///
    /// It needs no worker identities, so it also fits [counts](crate::Annotations::from_counts).
    Pooled, "pooled", Unrestricted::POOLED
}
