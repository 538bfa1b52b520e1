//! Converts between a format's frozen types and the crate's own, field by field.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The saved form of a `Today`.
pub(in crate::saved) trait Mirror<Today> {
    fn of(today: &Today) -> Self;
    fn restore(self) -> Today;
}

/// Declares a frozen struct or enum, and the crate's type that has the same parts.
///
/// `name as other` is a field that the crate calls `other`. The fields after `unsaved` are restored to their defaults. The
/// conversions name every field and variant, so a change to the crate's type does not compile until it is dealt with here.
macro_rules! mirror {
    (
        $(#[$meta:meta])*
        struct $name:ident = $($today:ident)::+ {
            $($(#[$attribute:meta])* $field:ident $(as $own:ident)?: $type:ty),* $(,)?
        } $(unsaved { $($unsaved:ident),* })?
    ) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub(in crate::saved) struct $name { $($(#[$attribute])* pub $field: $type),* }

        impl Mirror<$($today)::+> for $name {
            fn of(today: &$($today)::+) -> Self {
                let $($today)::+ { $($($own:)? $field,)* $($($unsaved: _),*)? } = today;
                Self { $($field: Mirror::of($field)),* }
            }

            fn restore(self) -> $($today)::+ {
                $(let $field = Mirror::restore(self.$field);)*
                $($today)::+ { $($($own:)? $field,)* $($($unsaved: Default::default()),*)? }
            }
        }
    };
    (
        enum $name:ident = $today:ty {
            $(
                $(#[$attribute:meta])* $variant:ident
                $(($($part:ident: $part_type:ty),+))? $({ $($field:ident: $type:ty),+ })?
            ),+ $(,)?
        }
    ) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(in crate::saved) enum $name {
            $($(#[$attribute])* $variant $(($($part_type),+))? $({ $($field: $type),+ })?),+
        }

        impl Mirror<$today> for $name {
            fn of(today: &$today) -> Self {
                type Today = $today;
                match today {
                    $(Today::$variant $(($($part),+))? $({ $($field),+ })? => {
                        Self::$variant $(($(Mirror::of($part)),+))? $({ $($field: Mirror::of($field)),+ })?
                    })+
                }
            }

            fn restore(self) -> $today {
                type Today = $today;
                match self {
                    $(Self::$variant $(($($part),+))? $({ $($field),+ })? => {
                        Today::$variant $(($(Mirror::restore($part)),+))? $({ $($field: Mirror::restore($field)),+ })?
                    })+
                }
            }
        }
    };
    // A struct of one unnamed field is saved as that field.
    (type $saved:ty = $($today:ident)::+ (_)) => {
        impl Mirror<$($today)::+> for $saved {
            fn of(today: &$($today)::+) -> Self {
                Mirror::of(&today.0)
            }

            fn restore(self) -> $($today)::+ {
                $($today)::+(Mirror::restore(self))
            }
        }
    };
}

macro_rules! saved_as_they_are {
    ($($type:ty),+) => {$(
        impl Mirror<Self> for $type {
            fn of(today: &Self) -> Self {
                today.to_owned()
            }

            fn restore(self) -> Self {
                self
            }
        }
    )+};
}

saved_as_they_are!(
    bool,
    u32,
    u64,
    usize,
    f32,
    f64,
    String,
    [u32; 2],
    [f64; 2],
    BTreeSet<u32>,
    Arc<Vec<f64>>,
    crate::Matrix<'static>
);

impl<Saved: Mirror<Today>, Today> Mirror<Option<Today>> for Option<Saved> {
    fn of(today: &Option<Today>) -> Self {
        today.as_ref().map(Saved::of)
    }

    fn restore(self) -> Option<Today> {
        self.map(Saved::restore)
    }
}

impl<Saved: Mirror<Today>, Today> Mirror<Box<Today>> for Box<Saved> {
    fn of(today: &Box<Today>) -> Self {
        Saved::of(today).into()
    }

    fn restore(self) -> Box<Today> {
        (*self).restore().into()
    }
}

impl<Saved: Mirror<Today>, Today> Mirror<Vec<Today>> for Vec<Saved> {
    fn of(today: &Vec<Today>) -> Self {
        each(today)
    }

    fn restore(self) -> Vec<Today> {
        self.into_iter().map(Saved::restore).collect()
    }
}

impl<Saved: Mirror<Today>, Today: Ord> Mirror<BTreeSet<Today>> for Vec<Saved> {
    fn of(today: &BTreeSet<Today>) -> Self {
        each(today)
    }

    fn restore(self) -> BTreeSet<Today> {
        self.into_iter().map(Saved::restore).collect()
    }
}

impl<Saved: Mirror<Today>, Today> Mirror<BTreeMap<String, Today>> for BTreeMap<String, Saved> {
    fn of(today: &BTreeMap<String, Today>) -> Self {
        today.iter().map(|(key, value)| (key.clone(), Saved::of(value))).collect()
    }

    fn restore(self) -> BTreeMap<String, Today> {
        self.into_iter().map(|(key, value)| (key, value.restore())).collect()
    }
}

impl<A: Mirror<X>, B: Mirror<Y>, X, Y> Mirror<(X, Y)> for (A, B) {
    fn of((first, second): &(X, Y)) -> Self {
        (A::of(first), B::of(second))
    }

    fn restore(self) -> (X, Y) {
        (self.0.restore(), self.1.restore())
    }
}

pub(super) fn each<'a, Saved: Mirror<Today>, Today: 'a>(
    today: impl IntoIterator<Item = &'a Today>,
) -> Vec<Saved> {
    today.into_iter().map(Saved::of).collect()
}
