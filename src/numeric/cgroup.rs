//! What the memory limits of Linux's control groups leave to this process.

use std::fs;
use std::path::Path;

/// For each version: its folder under the mount, the file of its limit, and what it calls the memory that cannot
/// be reclaimed.
const V1: [&str; 3] = ["memory", "memory.limit_in_bytes", "total_rss"];
const V2: [&str; 3] = ["", "memory.max", "anon"];

/// In bytes, if there is a limit.
pub(super) fn room() -> Option<u64> {
    room_under(Path::new("/sys/fs/cgroup"), &fs::read_to_string("/proc/self/cgroup").ok()?)
}

/// A limit on any group above ours binds too. Slurm sets it on the job, and runs the process in a step's task.
fn room_under(mount: &Path, memberships: &str) -> Option<u64> {
    let room_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let [folder, limit, held] = match controllers {
            "" => V2,
            _ if controllers.split(',').any(|name| name == "memory") => V1,
            _ => return None,
        };
        let room_in = |group: &Path| {
            let read = |name| fs::read_to_string(mount.join(folder).join(group).join(name)).ok();
            let (limit, stat) = (read(limit)?.trim().parse::<u64>().ok()?, read("memory.stat"));
            let held = stat.and_then(|stat| {
                stat.lines()
                    .find_map(|line| line.strip_prefix(held)?.strip_prefix(' ')?.parse().ok())
            });
            Some(limit.saturating_sub(held.unwrap_or(0)))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room_in).min()
    };
    memberships.lines().filter_map(room_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_above_the_process_counts() {
        let mount = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("slurm/memory.max", "9000\n");
        write("slurm/job/memory.max", "1000\n");
        write("slurm/job/memory.stat", "anon_thp 7\nanon 300\nfile 500\n");
        write("slurm/job/task/memory.max", "max\n");
        write("memory/job/memory.limit_in_bytes", "500\n");
        write("memory/job/memory.stat", "rss 1\ntotal_rss 600\n");
        assert_eq!(room_under(mount.path(), "0::/slurm/job/task\n"), Some(700));
        assert_eq!(room_under(mount.path(), "3:cpu:/slurm\n4:memory:/job/task\n0::/\n"), Some(0));
        assert_eq!(room_under(mount.path(), "0::/elsewhere\n"), None);
    }
}
