//! Starting points.

use std::borrow::Cow;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::numeric::simplex;
use crate::{Annotations, Fit, Matrix, Parameters, Truth, text};

/// Where fitting starts. The default is the [vote](Self::vote).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Init(pub(crate) Start);

#[derive(Clone, Debug, Default)]
pub(crate) enum Start {
    #[default]
    Vote,
    Random,
    Identity,
    Pooled,
    Parameters(Parameters),
    Probabilities(Matrix<'static>),
    Classes(Arc<Truth>),
    Fit(Arc<Fit>),
}

impl Init {
    /// From each item's vote shares.
    pub fn vote() -> Self {
        Self(Start::Vote)
    }

    /// From logits drawn uniformly between −2 and 2, as Stan does.
    pub fn random() -> Self {
        Self(Start::Random)
    }

    /// From workers who are nearly always right: I + 0.05, with rows normalised.
    pub fn identity() -> Self {
        Self(Start::Identity)
    }

    /// From a pooled fit, itself started from the majority vote's prevalence and a random matrix.
    pub fn pooled() -> Self {
        Self(Start::Pooled)
    }

    /// From given parameters: one matrix for all workers, or one for each. Those with
    /// [names](Parameters::named) are matched by them, and others are in the data's order.
    pub fn parameters(parameters: Parameters) -> Self {
        Self(Start::Parameters(parameters))
    }

    /// From given class probabilities, items × classes.
    pub fn probabilities<'a>(probabilities: impl Into<Matrix<'a>>) -> Self {
        Self(Start::Probabilities(probabilities.into().into_owned()))
    }

    /// From a given class for each item. Other items start from their vote.
    pub fn classes(classes: Truth) -> Self {
        Self(Start::Classes(Arc::new(classes)))
    }

    /// From an earlier fit with the same classes. Workers and items are matched by name, and
    /// either may be new.
    pub fn fit(fit: Fit) -> Self {
        Self(Start::Fit(Arc::new(fit)))
    }
}

impl Start {
    /// Checks given values against the data, and turns classes into probabilities.
    pub fn resolve(&self, data: &Annotations) -> Result<Cow<'_, Self>> {
        let given = match self {
            Self::Classes(given) => given,
            Self::Parameters(given) => {
                let ordered = Self::Parameters(given.in_order_of(data));
                return ordered.validate(data).map(|()| Cow::Owned(ordered));
            }
            _ => return self.validate(data).map(|()| Cow::Borrowed(self)),
        };
        let classes = given.resolve(data, true)?.classes;
        let mut probabilities = data.all_vote_shares()?;
        for (row, class) in probabilities.chunks_exact_mut(data.n_classes()).zip(classes) {
            if let Some(class) = class {
                simplex::set_one_hot(row, class.index());
            }
        }
        Ok(Cow::Owned(Self::Probabilities(Matrix::with_columns(data.n_classes(), probabilities))))
    }

    fn validate(&self, data: &Annotations) -> Result<()> {
        let n_classes = data.n_classes();
        let n_answers = data.n_answers();
        let fault = match self {
            Self::Parameters(given)
                if (given.n_classes(), given.n_answers) != (n_classes, n_answers)
                    || ![1, data.n_workers()].contains(&given.n_matrices()) =>
            {
                format!(
                    "{}, where {n_classes} × {n_answers} is needed for {}",
                    given.size(),
                    text::count(data.n_workers(), "worker")
                )
            }
            Self::Probabilities(given) if given.shape() != (data.n_items(), n_classes) => {
                let (n_rows, n_columns) = given.shape();
                format!("{n_rows} × {n_columns} probabilities, for {}", data.size())
            }
            Self::Probabilities(given) => {
                return given.rows().zip(1..).try_for_each(|(row, number)| {
                    simplex::validate(row)
                        .map_err(|error| error.within(format_args!("`init`, row {number}")))
                });
            }
            Self::Fit(fit)
                if (fit.data().classes(), fit.data().label_names())
                    != (data.classes(), data.label_names()) =>
            {
                format!(
                    "a fit with the labels {:?}, but the data has {:?}",
                    fit.data().label_names(),
                    data.label_names()
                )
            }
            _ => return Ok(()),
        };
        Err(Error::setting(format!("`init` gives {fault}")))
    }

    /// Checks that [`posterior`](Self::posterior) is all there is to this start.
    pub fn require_item_level(&self) -> Result<()> {
        match self {
            Self::Vote | Self::Probabilities(_) | Self::Classes(_) | Self::Fit(_) => Ok(()),
            _ => Err(Error::setting(
                "this model starts only from the vote or from each item's class",
            )
            .with_remedy("for other kinds of `init`, use pooled or dawid-skene")),
        }
    }

    /// The same item-level start, for [some of the items](Annotations::selected_if).
    pub fn selected_if(&self, data: &Annotations, keep: impl Fn(usize) -> bool) -> Cow<'_, Self> {
        if matches!(self, Self::Vote) || (0..data.n_items()).all(&keep) {
            return Cow::Borrowed(self);
        }
        let items = Vec::from_iter((0..data.n_items()).filter(|&item| keep(item)));
        let mut rows = vec![0.0; items.len() * data.n_classes()];
        for (&item, row) in items.iter().zip(rows.chunks_exact_mut(data.n_classes())) {
            self.posterior(data, item, row);
        }
        Cow::Owned(Self::Probabilities(Matrix::with_columns(data.n_classes(), rows)))
    }

    /// Writes an item's starting class probabilities: its gold, what was given, or its vote.
    #[inline(always)]
    pub fn posterior(&self, data: &Annotations, item: usize, posterior: &mut [f64]) {
        let given = match self {
            Self::Probabilities(given) => Some(given.row(item)),
            Self::Fit(fit) => fit.item(data.items().at(item)).map(|known| known.probabilities()),
            _ => None,
        };
        match given {
            Some(given) => posterior.copy_from_slice(given),
            None => data.label_shares(item, posterior),
        }
        data.prior(item).impose(posterior);
    }
}
