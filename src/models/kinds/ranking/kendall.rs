//! How well two rankings agree.

use foldhash::HashMap;

use crate::{Error, Result, text};

/// Kendall's τ-b between two sets of `(thing, score)` pairs, and how many things they share. It takes O(n log n) time
/// (Knight 1966).
///
/// ```
/// use crowdlabel::ranking::kendall_tau;
///
/// let found = [("ash", 0.9), ("elm", 0.1), ("oak", 0.4)];
/// let (tau, n_shared) = kendall_tau(found, [("ash", 3.0), ("elm", 2.0), ("oak", 1.0)])?;
/// assert_eq!((tau, n_shared), (1.0 / 3.0, 3));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
///
/// # Errors
/// If a score is not finite, a thing has two, or the things that they share have no order in one of them.
pub fn kendall_tau(
    result: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    truth: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
) -> Result<(f64, usize)> {
    let known = by_name(truth)?;
    let shared =
        by_name(result)?.into_iter().filter_map(|(name, score)| Some((score, *known.get(&name)?)));
    let mut pairs = Vec::from_iter(shared);
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let n_all = n_pairs(pairs.len());
    let n_result_untied = n_all - n_tied(&pairs, |a, b| a.0 == b.0);
    let n_both_tied = n_tied(&pairs, |a, b| a == b);
    let n_discordant = sort_by_truth(&mut pairs);
    let n_truth_untied = n_all - n_tied(&pairs, |a, b| a.1 == b.1);
    if n_result_untied == 0.0 || n_truth_untied == 0.0 {
        let shared = text::count(pairs.len(), "thing");
        return Err(Error::input(format!(
            "the result and the truth share {shared}, and one gives them no order"
        )));
    }
    let n_untied = n_result_untied + n_truth_untied - n_all + n_both_tied;
    Ok(((n_untied - 2.0 * n_discordant) / (n_result_untied * n_truth_untied).sqrt(), pairs.len()))
}

fn by_name(
    scores: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
) -> Result<HashMap<String, f64>> {
    let mut found = HashMap::default();
    for (name, score) in scores {
        let name = name.as_ref();
        if !score.is_finite() {
            return Err(Error::input(format!("the score of {} is {score}", text::quote(name))));
        }
        // Adding zero turns −0 into 0, which would otherwise sort apart.
        if found.insert(name.to_owned(), score + 0.0).is_some_and(|earlier| earlier != score) {
            return Err(Error::input(format!("{} has two different scores", text::quote(name))));
        }
    }
    Ok(found)
}

fn n_pairs(n: usize) -> f64 {
    n as f64 * (n as f64 - 1.0) / 2.0
}

fn n_tied<T>(sorted: &[T], are_tied: impl FnMut(&T, &T) -> bool) -> f64 {
    sorted.chunk_by(are_tied).map(|run| n_pairs(run.len())).sum()
}

/// Sorts by the second score, and returns how many pairs were out of that order.
fn sort_by_truth(pairs: &mut [(f64, f64)]) -> f64 {
    if pairs.len() < 2 {
        return 0.0;
    }
    let (first, second) = pairs.split_at_mut(pairs.len() / 2);
    let mut n_inverted = sort_by_truth(first) + sort_by_truth(second);
    let mut n_smaller = 0;
    for &(_, truth) in &*first {
        n_smaller += second[n_smaller..].iter().take_while(|other| other.1 < truth).count();
        n_inverted += n_smaller as f64;
    }
    // The standard sort merges two sorted runs in linear time.
    pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
    n_inverted
}
