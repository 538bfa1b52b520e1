//! Between typed ids and the names that files and reports have.

use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Classes, Fit, Ids, Labels, Live, Predictor};
use crate::data::placeholder;
use crate::intern::{Interner, Strings};
use crate::{Annotations, Error, Names, Result, Scheme, live, text};

impl<I: Serialize, W: Serialize, C: Serialize> Labels<I, W, C> {
    /// The same labels with real names, as in [`Fit::to_named`].
    ///
    /// # Errors
    /// If an id cannot be serialised, its name is empty, or two have the same name.
    pub fn to_named(&self) -> Result<Annotations> {
        let items = Names::new(names("item", &self.items)?);
        let workers = Names::new(names("worker", &self.workers)?);
        Ok(self.data.renamed(items, workers, Names::new(names("class", &self.classes.labels)?)))
    }
}

impl<I: Serialize, W: Serialize, C: Serialize> Fit<I, W, C> {
    /// The same fit with real names, to [save](crate::Fit::save), to report on, or to give to the command line.
    ///
    /// An id's name is its JSON, without the quotes if that is a string. So `17_u64` is called `17`, and `Mood::Glad` is
    /// called `Glad`. The warnings that the fit already has still go by positions.
    ///
    /// ```
    /// use crowdlabel::{models::Auto, typed::{Labels, Predictor}};
    ///
    /// let labels = Labels::new([true, false], [(1_u64, 7_u32, false), (1, 8, false), (2, 7, true), (2, 8, true)])?;
    /// let mut saved = Vec::new();
    /// labels.fit(&Auto::new())?.to_named()?.write_to(&mut saved)?;
    ///
    /// let loaded = crowdlabel::Predictor::read_from(&saved[..])?;
    /// let predictor = Predictor::<u32, bool>::from_named(loaded, [true, false])?;
    /// assert_eq!(Vec::from_iter(predictor.workers()), [&7, &8]);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an id cannot be serialised, its name is empty, or two have the same name.
    pub fn to_named(&self) -> Result<crate::Fit> {
        Ok(self.with_names(self.labels().to_named()?))
    }
}

impl<
    I: DeserializeOwned + Hash + Eq,
    W: DeserializeOwned + Hash + Eq,
    C: DeserializeOwned + Hash + Eq,
> Fit<I, W, C>
{
    /// The reverse of [`to_named`](Self::to_named), for a fit that was [loaded](crate::Fit::load).
    ///
    /// # Errors
    /// If a name is no value of its type, the fit does not name its workers, or its classes are not these in this order.
    pub fn from_named(fit: crate::Fit, classes: impl IntoIterator<Item = C>) -> Result<Self> {
        let data = fit.data();
        if data.is_anonymous() {
            return Err(Annotations::lack_of_workers("a typed fit"));
        }
        let labels = Labels {
            items: ids("item", data.items().iter())?.into(),
            workers: ids("worker", data.workers().iter())?.into(),
            classes: declared(data.label_names().iter(), data.n_classes(), classes)?,
            data: data.clone(),
        };
        Ok(Self::new(&labels, fit))
    }
}

impl<W: DeserializeOwned + Hash + Eq, C: DeserializeOwned + Hash + Eq> Predictor<W, C> {
    /// A typed predictor from one that was [loaded](crate::Predictor::load), whether [`Fit::to_named`] or the command line made
    /// its fit. Its results have the classes in the order given here.
    ///
    /// # Errors
    /// If a name is no value of its type, or the predictor has other classes.
    pub fn from_named(
        predictor: crate::Predictor,
        classes: impl IntoIterator<Item = C>,
    ) -> Result<Self> {
        let classes = Vec::from_iter(classes);
        let known: Ids<C> = ids("class", predictor.classes().iter())?;
        let name = |class: &C| Some(predictor.classes().at(known.get_index_of(class)?));
        let order = classes
            .iter()
            .map(name)
            .collect::<Option<Vec<_>>>()
            .filter(|order| order.len() == known.len());
        let order = order.ok_or_else(|| other_classes(predictor.classes().iter()))?;
        let predictor = predictor.under(&Scheme::new().classes(order).merge_spellings(false))?;
        Ok(Self {
            workers: ids("worker", predictor.workers().iter())?.into(),
            classes: declared(predictor.label_names().iter(), known.len(), classes)?,
            predictor: Arc::new(predictor),
        })
    }
}

impl<I: Serialize, W: Serialize, C: Serialize> Live<I, W, C> {
    /// The same project with real names, as in [`Fit::to_named`], to [save](live::Live::save).
    ///
    /// # Errors
    /// If an id cannot be serialised, its name is empty, or two have the same name.
    pub fn to_named(&self) -> Result<live::Live> {
        let mut classes =
            Vec::from_iter(names("class", &self.classes.labels)?.iter().map(String::from));
        let external = classes.split_off(self.classes.n_classes);
        let items = names("item", &self.items)?.iter().collect();
        self.live.renamed(
            items,
            names("worker", &self.workers)?.iter().collect(),
            classes,
            external,
        )
    }
}

impl<
    I: DeserializeOwned + Hash + Eq,
    W: DeserializeOwned + Hash + Eq,
    C: DeserializeOwned + Hash + Eq,
> Live<I, W, C>
{
    /// The reverse of [`to_named`](Self::to_named), for a project that was [loaded](live::Live::load).
    ///
    /// # Errors
    /// If a name is no value of its type, or the project's classes are not these in this order.
    pub fn from_named(live: &live::Live, classes: impl IntoIterator<Item = C>) -> Result<Self> {
        let labels = live.classes().iter().chain(live.external_labels()).map(String::as_str);
        let classes = declared(labels, live.classes().len(), classes)?;
        let items: Ids<I> = ids("item", live.item_names().iter())?;
        let workers: Ids<W> = ids("worker", live.workers().map(|worker| worker.name()))?;
        let positions = |n: usize| (0..n).map(placeholder).collect();
        let Scheme { classes: class_names, external, .. } = classes.scheme();
        let live = live.renamed(
            positions(items.len()),
            positions(workers.len()),
            class_names.unwrap_or_default(),
            external,
        )?;
        Ok(Self { items, workers, classes, live })
    }
}

fn names<T: Serialize>(noun: &str, ids: &Ids<T>) -> Result<Strings> {
    let mut names = Interner::default();
    for (position, id) in ids.iter().enumerate() {
        let json = serde_json::to_string(id).map_err(|error| {
            Error::input(format!("the {noun} at position {position} has no name: {error}"))
                .with_source(error)
        })?;
        let name = serde_json::from_str::<String>(&json).unwrap_or(json);
        if names.intern(crate::data::named(noun, &name)?) as usize != position {
            return Err(Error::input(format!(
                "more than one {noun} has the name {}",
                text::quote(&name)
            )));
        }
    }
    Ok(names.into_strings())
}

fn ids<'a, T: DeserializeOwned + Hash + Eq>(
    noun: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<Ids<T>> {
    let mut ids = Ids::default();
    for name in names {
        let refusal =
            |fault: String| Error::input(format!("the {noun} {} {fault}", text::quote(name)));
        // A name is a string where the type takes one, but an `Option` would take "null" for one too.
        let first = if name == "null" { Value::Null } else { Value::from(name) };
        let id = serde_json::from_value(first)
            .or_else(|error| {
                serde_json::from_str(name)
                    .or_else(|_| serde_json::from_value(Value::from(name)))
                    .map_err(|_| error)
            })
            .map_err(|error| {
                refusal(format!("is no {}: {error}", std::any::type_name::<T>())).with_source(error)
            })?;
        if !ids.insert(id) {
            return Err(refusal("is the same value as an earlier one".to_owned()));
        }
    }
    Ok(ids)
}

/// `labels` has the names of `n_classes` classes, which must be the `expected` ones, and then of any external labels.
fn declared<'a, C: DeserializeOwned + Hash + Eq>(
    labels: impl Iterator<Item = &'a str> + Clone,
    n_classes: usize,
    expected: impl IntoIterator<Item = C>,
) -> Result<Classes<C>> {
    let classes = Classes { labels: ids("label", labels.clone())?.into(), n_classes };
    if !classes.iter().eq(&Vec::from_iter(expected)) {
        return Err(other_classes(labels.take(n_classes)));
    }
    Ok(classes)
}

fn other_classes<'a>(saved: impl Iterator<Item = &'a str>) -> Error {
    Error::setting(format!(
        "the classes that were given are not those that were saved, which are {}",
        text::list(saved)
    ))
}
