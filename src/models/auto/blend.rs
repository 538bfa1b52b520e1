//! Weighs the members' opinions, and softens each to what its labels are worth.

use super::constants::{
    FREE_POWER, NOISE_FLOOR, PER_BREADTH, PER_CLASSES, PREVALENCE_POWER, RULE_VOLUME, SATURATION,
    SHARPNESS, USUAL_BREADTH, USUAL_CORRELATION, USUAL_DISAGREEMENT, VOICES,
};
use super::council::{Council, Opinions};
use crate::Annotations;
use crate::fit::{Form, REDUNDANCY, Temper, Worth};
use crate::numeric::{simplex, vector};

impl Council {
    pub fn form(&self, data: &Annotations) -> Form {
        let opinions = self.matrices.iter().chain(&self.weights);
        let rules = self.rules.iter().map(|(share, rules)| {
            (*share, tempered(rules.clone(), RULE_VOLUME, vec![0.0; data.n_classes()]))
        });
        mixture(opinions.map(|(share, opinions)| (*share, opinions.form(data))).chain(rules))
    }

    /// How many independent labels `n_labels` are worth.
    pub fn worth(&self, n_labels: f64) -> f64 {
        let opinions = self.matrices.iter().chain(&self.weights);
        let independence = opinions.map(|(share, opinions)| share * opinions.trust).sum();
        Worth { independence }.of(n_labels)
    }
}

impl Opinions {
    /// The shares of the free, anchored and simple members and the vote, in the whole answer.
    pub fn says(&self) -> [f64; 4] {
        let mut says = self.shares().map(|share| share * (1.0 - self.trust));
        says[0] += self.trust;
        says
    }

    /// The same, in the part that is not taken on trust.
    fn shares(&self) -> [f64; 4] {
        let correlation = log_ratio(self.correlation.mean.abs(), USUAL_CORRELATION.0);
        let measures = [1.0, correlation, self.log_breadth(), self.scarcity];
        let mut shares = VOICES.map(|voice| vector::dot(&voice.share, &measures));
        simplex::softmax(&mut shares);
        shares
    }

    fn log_breadth(&self) -> f64 {
        (self.breadth / USUAL_BREADTH).ln()
    }

    fn form(&self, data: &Annotations) -> Form {
        let volume =
            PER_BREADTH * self.log_breadth() + PER_CLASSES * (0.5 - 2.0 / data.n_classes() as f64);
        let of_prevalence = PREVALENCE_POWER * (1.0 - self.scarcity);
        let offsets: Vec<f64> = self.prevalence.iter().map(|p| of_prevalence * p.ln()).collect();
        let vote = Form::Weights {
            prevalence: data.uniform(),
            weights: vec![1.0; data.n_workers()],
            is_ordinal: false,
        };
        let members = self.members.iter().cloned().chain([vote]).zip(VOICES);
        let voices = members.map(|(member, voice)| {
            tempered(member, (voice.volume + volume).exp(), offsets.clone())
        });
        let sharpness =
            SHARPNESS.0 + SHARPNESS.1 * log_ratio(self.disagreement, USUAL_DISAGREEMENT);
        mixture([
            (self.trust, power(FREE_POWER, self.members[0].clone())),
            (
                1.0 - self.trust,
                power(sharpness.exp(), mixture(self.shares().into_iter().zip(voices))),
            ),
        ])
    }
}

fn log_ratio(measured: f64, usual: f64) -> f64 {
    ((measured + NOISE_FLOOR) / (usual + NOISE_FLOOR)).ln()
}

fn tempered(form: Form, scale: f64, offsets: Vec<f64>) -> Form {
    let temper = Temper { scale, redundancy: REDUNDANCY, saturation: SATURATION, offsets };
    Form::Tempered(temper, form.into())
}

fn power(exponent: f64, form: Form) -> Form {
    if exponent == 1.0 { form } else { Form::Power(exponent, form.into()) }
}

/// Leaves out the members that have no share.
fn mixture(members: impl IntoIterator<Item = (f64, Form)>) -> Form {
    let members: Vec<_> = members.into_iter().filter(|(share, _)| *share > 0.0).collect();
    <[_; 1]>::try_from(members).map_or_else(Form::Mixture, |[(_, only)]| only)
}
