//! The surrogate model: a locally weighted linear regression of the responses on the parameters.
//!
//! A batch that is short enough to be played thousands of times tells little by itself. A fit to
//! all the batches lets each game inform the slope of every parameter at once, which an optimiser
//! that only ranks its trials cannot do.

use super::objective::Responses;
use super::parameter::{Assignment, Parameter};

/// The passes of coordinate descent over all the terms.
const PASSES: usize = 60;
/// Keeps a term that never varied from dividing by zero.
const RIDGE: f64 = 1e-9;

/// One batch that was played at one assignment.
pub(super) struct Trial {
    pub assignment: Assignment,
    pub responses: Responses,
    pub games: u64,
}

/// One input of the regression.
#[derive(Clone, Copy)]
enum Term {
    Intercept,
    /// How far a numeric parameter lies from the centre.
    Slope {
        parameter: usize,
    },
    /// 1 if a parameter that is not numeric has this value, and else 0.
    Indicator {
        parameter: usize,
        value: usize,
    },
}

pub(super) struct Surrogate<'a> {
    parameters: &'a [Parameter],
    centre: &'a [usize],
    terms: Vec<Term>,
    /// By term, and then by response.
    coefficients: Vec<Responses>,
}

impl<'a> Surrogate<'a> {
    /// Fits by weighted least squares, with coordinate descent.
    pub fn fit(
        parameters: &'a [Parameter],
        centre: &'a [usize],
        trials: &[Trial],
        radius: f64,
    ) -> Self {
        let terms = terms(parameters, centre);
        let coefficients = vec![Responses::default(); terms.len()];
        let mut model = Self {
            parameters,
            centre,
            terms,
            coefficients,
        };
        let weights: Vec<f64> = trials
            .iter()
            .map(|trial| model.weight(trial, radius))
            .collect();
        let mut residuals: Vec<Responses> = trials.iter().map(|trial| trial.responses).collect();
        for _ in 0..PASSES {
            for term in 0..model.terms.len() {
                model.refit_term(term, trials, &weights, &mut residuals);
            }
        }
        model
    }

    /// A trial counts by its games, times a Gaussian kernel of its distance from the centre.
    fn weight(&self, trial: &Trial, radius: f64) -> f64 {
        let mut squared_distance = 0.0;
        for (index, parameter) in self.parameters.iter().enumerate() {
            let bandwidth = radius.max(1.0 / parameter.values.len() as f64);
            let distance = parameter.distance(self.centre[index], trial.assignment[index]);
            squared_distance += (distance / bandwidth).powi(2);
        }
        trial.games as f64 * (-squared_distance / self.parameters.len() as f64).exp()
    }

    /// Moves one term's coefficients to their best values while the other terms stay fixed.
    fn refit_term(
        &mut self,
        term: usize,
        trials: &[Trial],
        weights: &[f64],
        residuals: &mut [Responses],
    ) {
        let inputs: Vec<f64> = trials
            .iter()
            .map(|trial| self.input(self.terms[term], &trial.assignment))
            .collect();
        let weighted_squares: f64 = inputs
            .iter()
            .zip(weights)
            .map(|(input, weight)| weight * input * input)
            .sum();
        for (response, coefficient) in self.coefficients[term].iter_mut().enumerate() {
            let weighted_products: f64 = (0..trials.len())
                .map(|i| weights[i] * inputs[i] * residuals[i][response])
                .sum();
            let change = weighted_products / (weighted_squares + RIDGE);
            *coefficient += change;
            for (residual, input) in residuals.iter_mut().zip(&inputs) {
                residual[response] -= change * input;
            }
        }
    }

    fn input(&self, term: Term, assignment: &[usize]) -> f64 {
        match term {
            Term::Intercept => 1.0,
            Term::Slope { parameter } => match &self.parameters[parameter].scaled {
                Some(scaled) => scaled[assignment[parameter]] - scaled[self.centre[parameter]],
                None => 0.0,
            },
            Term::Indicator { parameter, value } => f64::from(assignment[parameter] == value),
        }
    }

    pub fn predict(&self, assignment: &[usize]) -> Responses {
        let mut prediction = Responses::default();
        for (&term, coefficients) in self.terms.iter().zip(&self.coefficients) {
            let input = self.input(term, assignment);
            for (response, coefficient) in prediction.iter_mut().zip(coefficients) {
                *response += input * coefficient;
            }
        }
        prediction
    }
}

fn terms(parameters: &[Parameter], centre: &[usize]) -> Vec<Term> {
    let mut terms = vec![Term::Intercept];
    for (index, parameter) in parameters.iter().enumerate() {
        if parameter.scaled.is_some() {
            terms.push(Term::Slope { parameter: index });
        } else {
            let others = (0..parameter.values.len()).filter(|&value| value != centre[index]);
            terms.extend(others.map(|value| Term::Indicator {
                parameter: index,
                value,
            }));
        }
    }
    terms
}
