use std::collections::HashSet;

use crowdlabel::allocate::{AllocatorBuilder, Buyer, Purchases};
use crowdlabel::simulate::Simulation;
use crowdlabel::{Annotations, Truth};

use crate::support::*;

fn loads(purchases: &Purchases, n_workers: usize) -> Vec<usize> {
    let load =
        |worker| purchases.iter().filter(|it| it.worker_id().unwrap().index() == worker).count();
    (0..n_workers).map(load).collect()
}

#[test]
fn assignments_pass_over_spammers_and_keep_to_the_cap() {
    for seed in 0..3 {
        let simulation = Simulation::new().parameters(one_coin_workers(30, 3, 0.65));
        let crowd = simulation.items(1000).spammers(0.3).seed(seed).crowd().unwrap();
        let data = crowd.annotations().unwrap().0;
        let sound = (0..30).find(|worker| !crowd.spammers().contains(worker)).unwrap();
        let buyer =
            Buyer::new().assign(true).max_per_worker(40).exclude(data.workers().iter().nth(sound));
        let requests = buyer.batch(&fit("auto", &data), 600).unwrap();

        let loads = loads(&requests, 30);
        let to_spammers: usize = crowd.spammers().iter().map(|&worker| loads[worker]).sum();
        assert!(requests.len() == 600 && to_spammers <= 30 && loads[sound] == 0, "{loads:?}");
        assert!(
            loads.iter().all(|&load| load <= 40)
                && loads.iter().filter(|&&load| load > 0).count() >= 15
        );
        let mut pairs: HashSet<_> = data.iter().map(|(item, worker, _)| (item, worker)).collect();
        assert!(requests.iter().all(|request| pairs.insert((request.item(), request.worker()))));
    }
}

#[test]
fn a_newcomer_gets_enough_to_be_judged() {
    let mut rows = triples(&simulated(Simulation::new().workers(40).items(1000)).0);
    rows.push(("i1".into(), "newcomer".into(), "0".into()));
    let data = Annotations::from_triples(rows).unwrap();
    let requests = Buyer::new().assign(true).batch(&fit("auto", &data), 100).unwrap();
    assert!(loads(&requests, 41)[40] >= 19);
}

#[test]
fn it_matters_who_has_answered() {
    let (data, truth) =
        simulated(Simulation::new().parameters(one_coin_workers(6, 2, 0.55)).items(2000));
    let mut rows = triples(&data);
    rows.extend(
        [("by best", "w6"), ("by worst", "w1")]
            .map(|(item, worker)| (item.into(), worker.into(), "0".into())),
    );
    let data = Annotations::from_triples(rows).unwrap();
    let requests =
        Buyer::new().skip(data.items().iter().take(2000)).batch(&fit("auto", &data), 1).unwrap();
    assert_eq!(requests.iter().next().unwrap().item(), "by worst");

    let gold = Truth::from_pairs(truth.iter().chain([("by worst", "0")]));
    let requests = Buyer::new().batch(&fit("auto", &data.with_gold(&gold).unwrap()), 5).unwrap();
    assert!(requests.iter().all(|request| request.item() == "by best"));
    assert!(requests.iter().is_sorted_by(|a, b| a.gain() >= b.gain()));
}

#[test]
fn labels_without_overlap_get_a_second_each() {
    let data = Annotations::from_triples([("a", "ann", "x"), ("b", "bo", "y"), ("c", "ann", "y")])
        .unwrap();
    let requests = Buyer::new().batch(&fit("auto", &data), 3).unwrap();
    assert_eq!(requests.iter().map(|it| it.item()).collect::<HashSet<_>>().len(), 3);
    let buyer = Buyer::new().new_items(["a", "d", "d"]).skip(["a", "b", "c", "z"]);
    let purchases = buyer.batch(&fit("auto", &data), 2).unwrap();
    assert!(purchases.iter().all(|it| (it.item(), it.item_id(), it.n_labels()) == ("d", None, 0)));
    assert!(
        purchases.len() == 2 && purchases.warnings()[0].problem().contains("`skip` lists 1 item")
    );
    assert_refused(
        Buyer::new().assign(true).exclude(["cy"]).batch(&fit("auto", &data), 1),
        &["\"cy\""],
    );
}

#[test]
fn an_allocator_keeps_to_its_cap_and_dismisses() {
    let mut allocator = AllocatorBuilder::new().workers(3).max_per_worker(4).start(10, 2).unwrap();
    allocator.dismiss(1).unwrap();
    let requests = allocator.batch(100);
    assert_eq!(
        [0, 1, 2].map(|worker| requests.iter().filter(|it| it.worker() == Some(worker)).count()),
        [4, 0, 4]
    );
    assert!(allocator.ask_for(0).unwrap().is_none());
}
