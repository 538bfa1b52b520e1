//! The sampler's draws, as CmdStan would write them.

use std::io::{self, Write};

use crate::kernel::{Kernel, Layout};
use crate::sample::Posterior;
use crate::{Annotations, Error, Result};

impl Posterior {
    /// Writes the draws of one chain, counted from 0, or of all, in CmdStan's CSV format.
    ///
    /// The variables are `tau[class]`, `pi[worker, class, label]` or a shared `pi[class, label]`, and
    /// under random effects `rho[class]`. Workers are in sorted order, and comments name each index.
    /// `lp__` is the log-likelihood, and `chain__` counts from 1.
    ///
    /// # Errors
    /// If there is no such chain, or writing fails.
    pub fn write_draws(&self, chain: Option<usize>, out: impl Write) -> Result<()> {
        let (draws, mut out) = (&self.draws, io::BufWriter::new(out));
        if let Some(chain) = chain.filter(|&chain| chain >= draws.n_chains) {
            return Err(Error::setting(format!(
                "there is no chain {chain} among {}",
                draws.n_chains
            )));
        }
        let cells = self.write_header(&mut out)?;
        let mut kernel = Kernel::new(&Layout::new(&self.data, draws.table(0).shape));
        let len = draws.parameters.len() / draws.n_chains;
        for index in chain.map_or(0..draws.parameters.len(), |chain| chain * len..(chain + 1) * len)
        {
            kernel.table = draws.table(index);
            write!(out, "{},{}", kernel.pass(), index / len + 1)?;
            let draw = &draws.parameters[index];
            let correlations =
                draws.curves.get(index).into_iter().flat_map(|curves| curves.correlations());
            let confusion = cells.iter().map(|&cell| draw.confusion[cell]);
            for value in draw.prevalence.iter().copied().chain(confusion).chain(correlations) {
                write!(out, ",{value:?}")?;
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }

    /// Returns where a draw keeps each element of `pi`, whose first index runs fastest in the file.
    fn write_header(&self, out: &mut impl Write) -> io::Result<Vec<usize>> {
        let (data, k, n_answers) = (&self.data, self.data.n_classes(), self.data.n_answers());
        let workers = if self.confusion().len() > 1 { stan_order(data) } else { Vec::new() };
        let mut cells = Vec::new();
        write!(out, "lp__,chain__")?;
        (1..=k).try_for_each(|class| write!(out, ",tau.{class}"))?;
        for (label, class) in
            (0..n_answers).flat_map(|label| (0..k).map(move |class| (label, class)))
        {
            if workers.is_empty() {
                write!(out, ",pi.{}.{}", class + 1, label + 1)?;
                cells.push(class * n_answers + label);
            }
            for (worker, number) in workers.iter().zip(1..) {
                write!(out, ",pi.{number}.{}.{}", class + 1, label + 1)?;
                cells.push((worker * k + class) * n_answers + label);
            }
        }
        (1..=self.correlation().len()).try_for_each(|class| write!(out, ",rho.{class}"))?;
        writeln!(out)?;

        // A comma would start a cell, which a spreadsheet might run.
        let quoted =
            |name: &str| format!("{name:?}").replace(',', "\\u{2c}").replace(';', "\\u{3b}");
        for (name, number) in data.label_names().iter().zip(1..) {
            writeln!(out, "# label {number}: {}", quoted(name))?;
        }
        for (&worker, number) in workers.iter().zip(1..) {
            writeln!(out, "# worker {number}: {}", quoted(data.workers().at(worker)))?;
        }
        Ok(cells)
    }
}

/// Stan numbers the workers, which we take to be in the sorted order of their names.
pub(super) fn stan_order(data: &Annotations) -> Vec<usize> {
    let is_numeric = data.workers().iter().all(|name| name.parse::<i64>().is_ok());
    let mut workers = Vec::from_iter(0..data.workers().len());
    workers.sort_by_key(|&worker| {
        let name = data.workers().at(worker);
        (name.parse::<i64>().ok().filter(|_| is_numeric), name)
    });
    workers
}
