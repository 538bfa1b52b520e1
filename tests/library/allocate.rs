use std::collections::HashSet;

use crowdlabel::allocate::{AllocatorBuilder, Policy, Request};

use crate::support::*;

fn items(requests: Vec<Request>) -> Vec<usize> {
    requests.iter().map(Request::item).collect()
}

#[test]
fn the_most_doubtful_item_comes_first() {
    for n_classes in [2, 3] {
        let mut allocator = AllocatorBuilder::new().start(4, n_classes).unwrap();
        for (item, class) in [(0, 0), (0, 0), (0, 0), (1, 0), (1, 1), (2, 1)] {
            allocator.record(item, None, class).unwrap();
        }
        assert_eq!(items(allocator.batch(2)), [3, 1]);
    }
}

#[test]
fn a_batch_spreads_over_the_items() {
    for policy in [Policy::Optimistic, Policy::Uniform] {
        let mut batch = items(AllocatorBuilder::new().policy(policy).start(3, 2).unwrap().batch(6));
        batch.sort_unstable();
        assert_eq!(batch, [0, 0, 1, 1, 2, 2]);
    }
}

#[test]
fn no_worker_gets_an_item_twice() {
    for policy in [Policy::Optimistic, Policy::Expected, Policy::Uniform] {
        let mut allocator = AllocatorBuilder::new().policy(policy).workers(4).start(5, 3).unwrap();
        allocator.retire(4).unwrap();
        allocator.exclude(0, 0).unwrap();
        let mut asked = Vec::new();
        while let batch @ [_, ..] = &allocator.batch(3)[..] {
            batch.iter().for_each(|request| {
                allocator.record(request.item(), request.worker(), request.item() % 3).unwrap()
            });
            asked.extend(batch.iter().map(|request| (request.item(), request.worker().unwrap())));
        }
        let expected: HashSet<_> = (1..16).map(|n| (n / 4, n % 4)).collect();
        assert!(asked.len() == 15 && HashSet::from_iter(asked) == expected);
    }
    let mut allocator = AllocatorBuilder::new().start(2, 2).unwrap();
    assert_eq!([(); 3].map(|()| allocator.ask_for(99).unwrap().is_some()), [true, true, false]);
}

#[test]
fn a_cancelled_request_can_be_made_again() {
    let mut allocator = AllocatorBuilder::new().workers(1).start(1, 2).unwrap();
    let request = allocator.ask().unwrap();
    assert_eq!(allocator.ask(), None);
    allocator.cancel(request.item(), request.worker()).unwrap();
    assert_eq!(allocator.ask(), Some(request));
}

#[test]
fn the_reliable_worker_is_asked_first() {
    let mut allocator = AllocatorBuilder::new().workers(4).start(21, 2).unwrap();
    for (item, worker) in (0..80).map(|n| (n / 4, n % 4)) {
        allocator
            .record(item, Some(worker), usize::from(worker != 2 && item % 4 == worker))
            .unwrap();
    }
    let request = allocator.ask().unwrap();
    assert_eq!((request.item(), request.worker()), (20, Some(2)));
}

#[test]
fn bad_positions_are_refused() {
    let mut allocator = AllocatorBuilder::new().workers(2).start(3, 2).unwrap();
    assert_refused(allocator.record(3, Some(0), 0), &["no item 3"]);
    assert_refused(allocator.record(0, Some(2), 0), &["no worker 2"]);
    assert_refused(allocator.record(0, Some(0), 2), &["no label 2"]);
    assert_refused(allocator.record(0, None, 0), &["who gave"]);
}
