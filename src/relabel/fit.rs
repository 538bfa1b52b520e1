//! Permutations of a whole fit.

use super::Permutation;
use crate::fit::Form;
use crate::{Error, Fit, Result};

impl Fit {
    /// The permutation that was applied to the classes as they were fitted, by the model's own repair or by
    /// [`permuted`](Self::permuted). It is the identity if the repair found them in order, and `None` if there was no repair.
    ///
    /// Groups of workers who share no item are each put in order first, which this does not show.
    pub fn permutation(&self) -> Option<Permutation> {
        self.diagnostics.permutation.clone().map(Permutation)
    }

    /// The same fit with its classes moved: in each item's probabilities, the prevalence, and the rows of each confusion
    /// matrix. Its predictions move in the same way. The model's own tables, its notes and the
    /// workers' [dependence](Self::dependence) are left behind.
    ///
    /// ```
    /// use crowdlabel::{AnnotationModel, models::DawidSkene, relabel::Permutation, simulate::Simulation};
    ///
    /// let (data, _) = Simulation::new().classes(2).crowd()?.annotations()?;
    /// let fit = DawidSkene::new().fit(&data)?;
    /// let swapped = fit.permuted(&Permutation::new([1, 0])?)?;
    /// assert_eq!(swapped.probabilities()[(0, 1)], fit.probabilities()[(0, 0)]);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the number of classes differs, or the data has gold, checked items or classifiers, which say what each class is.
    pub fn permuted(&self, permutation: &Permutation) -> Result<Self> {
        let data = self.data();
        permutation.check_len(data.n_classes())?;
        if data.n_gold() + data.n_checked() + data.n_classifiers() > 0 {
            return Err(Error::unsupported(
                "gold, checked items or a classifier say what each class of this fit is, so the classes cannot move",
            ));
        }
        let moved = |values: &[f64], row_len: usize| {
            let mut values = values.to_vec();
            permutation.move_rows(&mut values, row_len);
            values
        };
        let parameters = self.parameters();
        let mut fit = Self::builder(self.model(), data, moved(&self.probabilities, 1)).0;
        fit.prevalence = self.prevalence().map(|shares| moved(shares, 1));
        let matrices = self.confusion.as_deref().or(parameters.as_ref().map(|it| &it.confusion));
        fit.confusion = matrices.map(|matrices| moved(matrices, data.n_answers()).into());
        fit.predictor.originals.clone_from(&self.predictor.originals);
        fit.predictor.form = self
            .predictor
            .form
            .clone()
            .map(|form| Form::Permuted(permutation.0.clone(), form.into()));
        let earlier = self.permutation().unwrap_or_else(|| Permutation::identity(data.n_classes()));
        fit.diagnostics.permutation = Some(earlier.then(permutation)?.0);
        // A prior may favour one order, so the objective does not carry over.
        Ok(Self {
            settings: self.settings.clone(),
            log_likelihood: self.log_likelihood,
            stop_reason: self.stop_reason,
            iterations: self.iterations,
            passes: self.passes,
            starts: self.starts,
            warnings: self.warnings.clone(),
            ..fit
        })
    }
}
