//! Serves the tenant with the fewest weighted tokens first (Virtual Token Counter, Sheng et al. 2024).
//!
//! Each tenant's calls stand in lines, one for each set of limits, so that a call held up by its own
//! user's limit does not hold up that user's colleagues.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

/// Keeps a token divided by any weight nearly exact.
const SCALE: u128 = 1 << 20;

pub enum Pick {
    Take,
    Skip,
    /// Nothing further down can go either.
    Stop,
}

/// `Item`s order by arrival.
pub struct FairQueue<Tenant, Line, Item> {
    flows: HashMap<Tenant, Flow<Line, Item>>,
    /// The tenants with calls waiting. Of two with equal counters, the later to join is first.
    order: BTreeSet<(u128, Reverse<u64>, Tenant)>,
    /// The counter at which service last started. Nobody counts from less, so idle time earns no credit.
    clock: u128,
    joins: u64,
}

struct Flow<Line, Item> {
    served: u128,
    /// Charged in advance but not used; it offsets later charges, so that counters never go back.
    refund: u128,
    joined: u64,
    lines: HashMap<Line, BTreeSet<Item>>,
    /// The first of each line.
    heads: BTreeSet<(Item, Line)>,
}

impl<Tenant, Line, Item> Default for FairQueue<Tenant, Line, Item> {
    fn default() -> Self {
        Self { flows: HashMap::new(), order: BTreeSet::new(), clock: 0, joins: 0 }
    }
}

impl<Tenant: Copy + Ord + Hash, Line: Copy + Ord + Hash, Item: Copy + Ord> FairQueue<Tenant, Line, Item> {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn push(&mut self, tenant: Tenant, line: Line, item: Item) {
        let (clock, joins) = (self.clock, self.joins + 1);
        self.joins = joins;
        self.update(tenant, |flow| {
            if flow.heads.is_empty() {
                (flow.served, flow.joined) = (flow.served.max(clock), joins);
            }
            flow.edit_line(line, |items| items.insert(item));
        });
    }

    pub fn remove(&mut self, tenant: Tenant, line: Line, item: Item) {
        self.update(tenant, |flow| flow.edit_line(line, |items| items.remove(&item)));
    }

    /// The first call at the head of a line that `pick` takes, in the order of service. It stays queued.
    pub fn next(&self, mut pick: impl FnMut(Item) -> Pick) -> Option<Item> {
        for (item, _) in self.heads() {
            match pick(item) {
                Pick::Take => return Some(item),
                Pick::Skip => {}
                Pick::Stop => break,
            }
        }
        None
    }

    /// The head and length of each line, in the order of service.
    pub fn heads(&self) -> impl Iterator<Item = (Item, usize)> {
        self.order.iter().flat_map(|(_, _, tenant)| {
            let flow = &self.flows[tenant];
            flow.heads.iter().map(|(item, line)| (*item, flow.lines[line].len()))
        })
    }

    /// Charges a call's expected tokens as it starts.
    pub fn start(&mut self, tenant: Tenant, tokens: i64, weight: u32) {
        let mut clock = self.clock;
        self.update(tenant, |flow| {
            clock = clock.max(flow.served);
            flow.served = clock;
            flow.charge(tokens, weight);
        });
        self.clock = clock;
    }

    /// Charges what a call used beyond its expected tokens, which may be negative.
    pub fn correct(&mut self, tenant: Tenant, tokens: i64, weight: u32) {
        self.update(tenant, |flow| flow.charge(tokens, weight));
    }

    fn update(&mut self, tenant: Tenant, change: impl FnOnce(&mut Flow<Line, Item>)) {
        let new = || Flow { served: 0, refund: 0, joined: 0, lines: HashMap::new(), heads: BTreeSet::new() };
        let flow = self.flows.entry(tenant).or_insert_with(new);
        self.order.remove(&(flow.served, Reverse(flow.joined), tenant));
        change(flow);
        if flow.heads.is_empty() {
            flow.refund = 0;
        } else {
            self.order.insert((flow.served, Reverse(flow.joined), tenant));
        }
    }
}

impl<Line: Copy + Ord + Hash, Item: Copy + Ord> Flow<Line, Item> {
    fn edit_line(&mut self, line: Line, edit: impl FnOnce(&mut BTreeSet<Item>) -> bool) {
        let items = self.lines.entry(line).or_default();
        if let Some(head) = items.first() {
            self.heads.remove(&(*head, line));
        }
        edit(items);
        match items.first() {
            Some(head) => drop(self.heads.insert((*head, line))),
            None => drop(self.lines.remove(&line)),
        }
    }

    fn charge(&mut self, tokens: i64, weight: u32) {
        let weighted = u128::from(tokens.unsigned_abs()) * SCALE / u128::from(weight.max(1));
        if tokens < 0 {
            self.refund += weighted;
        } else {
            let offset = weighted.min(self.refund);
            self.refund -= offset;
            self.served += weighted - offset;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An item is its arrival number and its tenant.
    type Queue = FairQueue<usize, (), (u32, usize)>;

    fn backlog(queue: &mut Queue, tenant: usize, calls: u32) {
        (0..calls).for_each(|call| queue.push(tenant, (), (call, tenant)));
    }

    fn serve(queue: &mut Queue, tokens: impl Fn(usize) -> i64, weight: impl Fn(usize) -> u32) -> usize {
        let item @ (_, tenant) = queue.next(|_| Pick::Take).unwrap();
        queue.remove(tenant, (), item);
        queue.start(tenant, 500, weight(tenant));
        queue.correct(tenant, tokens(tenant) - 500, weight(tenant));
        tenant
    }

    #[test]
    fn a_newcomer_is_next_but_its_idle_time_earns_nothing() {
        let mut queue = Queue::default();
        backlog(&mut queue, 0, 1000);
        (0..100).for_each(|_| assert_eq!(serve(&mut queue, |_| 500, |_| 1), 0));
        backlog(&mut queue, 1, 1000);
        let turns: Vec<_> = (0..20).map(|_| serve(&mut queue, |_| 500, |_| 1)).collect();
        assert_eq!(turns[0], 1);
        assert!(turns.iter().sum::<usize>() <= 11, "{turns:?}");
    }

    #[test]
    fn tokens_served_follow_the_weights_whatever_the_call_sizes() {
        for seed in 0..10 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (sizes, weights) =
                ([(); 3].map(|()| random.i64(200..4000)), [(); 3].map(|()| random.u32(1..5)));
            let (mut queue, mut served) = (Queue::default(), [0.0; 3]);
            (0..3).for_each(|tenant| backlog(&mut queue, tenant, 3000));
            for _ in 0..3000 {
                let tenant = serve(&mut queue, |tenant| sizes[tenant], |tenant| weights[tenant]);
                served[tenant] += sizes[tenant] as f64 / f64::from(weights[tenant]);
            }
            assert!(
                served.iter().all(|share| (share / served[0] - 1.0).abs() < 0.02),
                "seed {seed}: {served:?}"
            );
        }
    }

    #[test]
    fn a_blocked_line_does_not_hold_up_the_others() {
        let mut queue = FairQueue::default();
        [("ann", 1), ("ann", 2), ("bob", 3)]
            .into_iter()
            .for_each(|(user, call)| queue.push("acme", user, call));
        assert_eq!(queue.next(|call| if call == 1 { Pick::Skip } else { Pick::Take }), Some(3));
    }
}
