//! Refuses work that cannot fit in memory, before it allocates.

use sysinfo::{MemoryRefreshKind, System};

use crate::error::{Error, Result};
use crate::text;

/// Work this small is not worth asking the system about.
const ALWAYS_FITS: f64 = 64e6;

/// Checks that `n_values` floats fit. `what` and `remedy` complete the message.
///
/// The count is a float so that callers can multiply sizes without overflow.
pub(crate) fn check(
    n_values: f64,
    what: impl FnOnce() -> String,
    remedy: impl FnOnce() -> String,
) -> Result<()> {
    if fits(n_values) {
        return Ok(());
    }
    let needed = text::bytes(n_values * size_of::<f64>() as f64);
    let problem = format!("{} needs about {needed} of memory, more than is available", what());
    Err(Error::too_large(problem).with_remedy(remedy()))
}

/// It may decide whether work is refused, and what is advised then, but never a result.
pub(crate) fn fits(n_values: f64) -> bool {
    let bytes = n_values * size_of::<f64>() as f64;
    // Reserving touches no page, and catches limits on address space.
    let can_reserve = || Vec::<u8>::new().try_reserve_exact(bytes as usize).is_ok();
    bytes <= ALWAYS_FITS || (available().is_none_or(|free| bytes <= free as f64) && can_reserve())
}

fn available() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // Where the system does not say, as without `/proc`, that is 0.
    let machine = Some(system.available_memory()).filter(|&free| free > 0);
    machine.into_iter().chain(super::cgroup::room()).min()
}
