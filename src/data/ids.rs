//! Positions of items, workers, labels and classes, as types that cannot be mixed up.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct $name(pub(crate) u32);

        impl $name {
            /// The position, counting from 0.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl sealed::Id for $name {
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn to_index(self) -> usize {
                self.index()
            }
        }
    };
}

pub(crate) mod sealed {
    pub trait Id: Copy {
        fn from_index(index: usize) -> Self;
        fn to_index(self) -> usize;
    }
}

id! {
    /// An item, in order of first appearance.
    ItemId
}
id! {
    /// A worker, in order of first appearance.
    WorkerId
}
id! {
    /// Something that a worker can say: the classes in order, then the external labels.
    LabelId
}
id! {
    /// Something that can be true of an item.
    ClassId
}

impl From<ClassId> for LabelId {
    fn from(class: ClassId) -> Self {
        Self(class.0)
    }
}
