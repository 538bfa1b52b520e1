//! The recent steps, which stand in for the inverse Hessian.

use super::line_search::Point;
use crate::numeric::vector::{add_scaled, dot, sum_pairs, zip_with};
use crate::numeric::vectorized;

#[derive(Clone)]
struct Pair {
    step: Vec<f64>,
    gradient_change: Vec<f64>,
    /// `step · gradient_change`, which is positive.
    curvature: f64,
    /// Scratch for the two-loop recursion.
    weight: f64,
}

pub(super) struct History {
    /// The first `len` are in use, oldest first. One more than the capacity exists, so that a
    /// candidate can be rejected without losing the oldest.
    pairs: Vec<Pair>,
    len: usize,
}

impl History {
    pub fn new(capacity: usize, dimension: usize) -> Self {
        let zeros = || vec![0.0; dimension];
        let pair = || Pair { step: zeros(), gradient_change: zeros(), curvature: 0.0, weight: 0.0 };
        Self { pairs: (0..=capacity).map(|_| pair()).collect(), len: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Remembers a step, unless it lacks the positive curvature that keeps directions downhill.
    pub fn push(&mut self, from: &Point, to: &Point) {
        let pair = &mut self.pairs[self.len];
        subtract(&mut pair.step, &to.position, &from.position);
        subtract(&mut pair.gradient_change, &to.gradient, &from.gradient);
        pair.curvature = dot(&pair.step, &pair.gradient_change);
        if pair.curvature <= f64::EPSILON * dot(&pair.step, &from.gradient).abs() {
            return;
        }
        if self.len + 1 == self.pairs.len() {
            self.pairs.rotate_left(1);
        } else {
            self.len += 1;
        }
    }

    /// The two-loop recursion, from an initial Hessian proportional to `diagonal`.
    pub fn descent(&mut self, gradient: &[f64], diagonal: &[f64], direction: &mut [f64]) {
        let pairs = &mut self.pairs[..self.len];
        zip_with(direction, gradient, |_, slope| -slope);
        for pair in pairs.iter_mut().rev() {
            pair.weight = dot(&pair.step, direction) / pair.curvature;
            add_scaled(direction, -pair.weight, &pair.gradient_change);
        }
        let scale = pairs.last().map_or(1.0, |newest| {
            let change = &newest.gradient_change;
            newest.curvature / vectorized!(sum_pairs(change, diagonal, |y, h| y * y / h))
        });
        vectorized!(zip_with(direction, diagonal, |entry, h| entry * scale / h));
        for pair in pairs.iter() {
            let correction = dot(&pair.gradient_change, direction) / pair.curvature;
            add_scaled(direction, pair.weight - correction, &pair.step);
        }
    }
}

fn subtract(difference: &mut [f64], a: &[f64], b: &[f64]) {
    for ((difference, a), b) in difference.iter_mut().zip(a).zip(b) {
        *difference = a - b;
    }
}
