//! Workers who gave one label show nothing by themselves, but together they show what such workers
//! are like. So a long tail of them is fitted as one worker, at the cost of one.

use super::constants::MANY_PASSERS_BY;
use crate::Annotations;
use crate::fit::Seats;

/// `None` if they are few. `data` has given each copy's labels to its original.
pub(super) fn seats(data: &Annotations, originals: &[usize]) -> Option<Seats> {
    let loads = data.worker_loads();
    if loads.iter().filter(|&&load| load == 1).count() < MANY_PASSERS_BY {
        return None;
    }
    let shared = loads.iter().filter(|&&load| load > 1).count() as u32;
    let mut own = 0..shared;
    let seat = |&load: &usize| if load > 1 { own.next().unwrap_or(shared) } else { shared };
    let seats: Vec<u32> = loads.iter().map(seat).collect();
    Some(Seats::new(originals.iter().map(|&original| seats[original]).collect(), shared))
}
