//! Declares a request. An option's one line gives it a setter, a help text, a parser and serde.

/// An option is a `bool`, an `Option` or a `Vec`. `as` gives its placeholder, and `in` the names that it may be.
/// The groups that the request shares follow `with`, each with any options that it goes `without`.
/// `requires` marks the options that must be given.
macro_rules! request {
    (
        $(#[doc = $about:literal])*
        pub struct $request:ident {
            $(
                $(#[doc = $doc:literal])*
                $name:ident: $outer:ident $(<$inner:ident>)? $(as $placeholder:literal)? $(in $choices:expr)?,
            )*
        }
        $(with { $($member:ident: $group:ident $(without [$($omitted:ident),*])?,)* })?
        $(requires [$($required:ident),*])?
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, Default)]
        #[must_use]
        pub struct $request {
            $(pub(in crate::tasks) $name: $outer $(<$inner>)?,)*
            $($(pub(in crate::tasks) $member: $group,)*)?
        }

        impl $request {
            /// Every option has its default.
            pub fn new() -> Self {
                Self::default()
            }

            $($crate::tasks::request::setter!($(#[doc = $doc])* $name: $outer $($inner)?);)*

            $($(
                #[doc = concat!("The options in [`", stringify!($group), "`].")]
                $(#[doc = concat!("These are refused here:", $(" `", stringify!($omitted), "`"),*)])?
                pub fn $member(self, $member: $group) -> Self {
                    Self { $member, ..self }
                }
            )*)?
        }

        const _: () = {
            use $crate::tasks::request::{self, Argument, Fields, Request, TaskOption};

            impl Request for $request {
                fn about(&self) -> String {
                    request::paragraphs(concat!($($about, "\n"),*))
                }
            }

            impl Fields for $request {
                fn declared(&self, _: request::Seal) -> Vec<TaskOption> {
                    let own = [$(TaskOption {
                        name: stringify!($name),
                        doc: concat!($($doc, "\n"),*),
                        group: None,
                        placeholder: concat!($($placeholder)?),
                        arity: <$outer $(<$inner>)? as request::Field>::ARITY,
                        choices: <$outer $(<$inner>)? as request::Field>::choices()
                            .into_iter()
                            $(.chain($choices))?
                            .collect(),
                        arguments: request::Field::to_arguments(&self.$name),
                        is_path: <$outer $(<$inner>)? as request::Field>::IS_PATH,
                        is_required: false,
                        is_offered: true,
                    }),*];
                    own.into_iter()
                        $($(.chain(request::grouped(
                            self.$member.declared(request::Seal),
                            stringify!($group),
                            &[$($(stringify!($omitted)),*)?],
                        )))*)?
                        $(.map(|option| option.required_if_among(&[$(stringify!($required)),*])))?
                        .collect()
                }

                fn set_declared(&mut self, name: &str, arguments: &[Argument], _: request::Seal) -> $crate::Result<()> {
                    $(if name == stringify!($name) {
                        self.$name = request::Field::from_arguments(name, arguments)?;
                        return Ok(());
                    })*
                    $($(self.$member.set_declared(name, arguments, request::Seal)?;)*)?
                    Ok(())
                }
            }

            impl serde::Serialize for $request {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                    request::serialize(self, serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $request {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                    request::deserialize(deserializer)
                }
            }
        };
    };
}

/// Numbers and choices are taken as they are, so that a literal's type is inferred.
macro_rules! setter {
    ($(#[$doc:meta])* $name:ident: bool) => {
        $(#[$doc])*
        pub fn $name(self, $name: bool) -> Self {
            Self { $name, ..self }
        }
    };
    ($(#[$doc:meta])* $name:ident: Option String) => {
        $crate::tasks::request::setter!($(#[$doc])* $name: Into String);
    };
    ($(#[$doc:meta])* $name:ident: Option PathBuf) => {
        $crate::tasks::request::setter!($(#[$doc])* $name: Into PathBuf);
    };
    ($(#[$doc:meta])* $name:ident: Option Input) => {
        $crate::tasks::request::setter!($(#[$doc])* $name: Into Input);
    };
    ($(#[$doc:meta])* $name:ident: Into $type:ident) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: impl Into<$type>) -> Self {
            self.$name = Some($name.into());
            self
        }
    };
    ($(#[$doc:meta])* $name:ident: Option $type:ident) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = Some($name);
            self
        }
    };
    ($(#[$doc:meta])* $name:ident: Vec usize) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: impl IntoIterator<Item = usize>) -> Self {
            self.$name = $name.into_iter().collect();
            self
        }
    };
    ($(#[$doc:meta])* $name:ident: Vec $type:ident) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: impl IntoIterator<Item = impl Into<$type>>) -> Self {
            self.$name = $name.into_iter().map(Into::into).collect();
            self
        }
    };
}

pub(in crate::tasks) use {request, setter};
