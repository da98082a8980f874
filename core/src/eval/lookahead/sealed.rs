//! A sealed question as a simultaneous game, whose payoffs are the values after the answers.
//!
//! A range has too many numbers for one matrix. So the game is solved on a coarse grid, and then
//! again and again on finer grids around the numbers that are played.

use rustc_hash::FxHashMap;

use super::limits::Resolution;
use super::root::decider;
use super::{BestMove, Lookahead, SealedPlay, Subtree, Variation, add_weighted};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::engine::{Ask, HouseRules, MAX_RUNGS, Move, OptionSpan, State};
use crate::internal::eval::regret_matching::{AnswerIndices, index_at, solve};
use crate::internal::eval::{Evaluator, Prediction, Query};
use crate::internal::nouns::{Id, OptionId, Seat};

/// A lesser probability is taken for what is left of the solver's first guesses, and is dropped.
const MIN_PROBABILITY: f32 = 0.02;
/// With three players or more, the grid is halved at most this often, and a mixture has at most
/// this many answers. The game's size is the product of theirs.
const MAX_HALVINGS_IN_A_CROWD: u32 = 3;
const MAX_ANSWERS_IN_A_CROWD: usize = 4;
/// The most combinations of answers over which a mean payoff is taken.
const MAX_COMBINATIONS: usize = 256;

/// One answer for each seat.
type AnswerProfile = [OptionId; Seat::LIMIT];

/// One player's mixed strategy: answers with their probabilities, from the likeliest.
#[derive(Clone)]
struct Mixture(Vec<(OptionId, f32)>);

impl Mixture {
    fn new(answers: &[OptionId], probabilities: &[f32], max_answers: usize) -> Self {
        let mut entries: Vec<_> = answers
            .iter()
            .copied()
            .zip(probabilities.iter().copied())
            .collect();
        entries.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Among many equally good answers, even the likeliest is rare.
        let threshold = MIN_PROBABILITY.min(entries[0].1 / 4.0);
        entries.retain(|&(_, probability)| probability >= threshold);
        entries.truncate(max_answers);
        let total: f32 = entries.iter().map(|&(_, probability)| probability).sum();
        for (_, probability) in &mut entries {
            *probability /= total;
        }
        Self(entries)
    }

    fn pure(answer: OptionId) -> Self {
        Self(vec![(answer, 1.0)])
    }

    fn answers(&self) -> impl Iterator<Item = OptionId> {
        self.0.iter().map(|&(answer, _)| answer)
    }

    fn draw(&self, stream: &mut Stream) -> OptionId {
        let probabilities = self.0.iter().map(|&(_, probability)| probability);
        self.0[index_at(probabilities, stream.fraction() as f32)].0
    }
}

type Mixtures = [Mixture; Seat::LIMIT];

/// The pending sealed question, with the payoffs that have been worked out.
struct SealedGame<'a, S> {
    state: &'a State<S>,
    ask: Ask,
    by_answers: FxHashMap<AnswerProfile, Prediction>,
}

impl<'a, S> SealedGame<'a, S> {
    fn new(state: &'a State<S>, ask: Ask) -> Self {
        Self {
            state,
            ask,
            by_answers: FxHashMap::default(),
        }
    }
}

/// The distance between the numbers of the first grid. A short range is taken whole.
fn first_stride(span: OptionSpan, resolution: Resolution) -> usize {
    let width = span.last.index() - span.first.index();
    if width < MAX_RUNGS.min(2 * resolution.grid) {
        return 1;
    }
    width.div_ceil(resolution.grid)
}

/// The numbers of the next grid for `seat`: those that it plays most, and the likeliest number of
/// every player with its two neighbours. So each player can outbid any other, or undercut them.
fn finer_answers(
    mixtures: &Mixtures,
    players: impl Iterator<Item = Seat>,
    seat: Seat,
    span: OptionSpan,
    stride: usize,
    kept: usize,
) -> Vec<OptionId> {
    let mut answers: Vec<OptionId> = mixtures[seat.index()].answers().take(kept).collect();
    for likeliest in players.filter_map(|player| mixtures[player.index()].answers().next()) {
        let index = likeliest.index();
        let around = [index.saturating_sub(stride), index, index + stride];
        answers.extend(around.map(|index| OptionId::at(index).clamp(span.first, span.last)));
    }
    answers.sort();
    answers.dedup();
    answers
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    /// Solves the pending sealed question within the tree. Returns `None` if the limits do not allow
    /// that. The variation is one draw of all the answers.
    pub(super) fn sealed_node(&mut self, state: &State<H::Storage>) -> Result<Option<Subtree>> {
        let Some((ask, answers)) = state.sealed_question() else {
            return Ok(None);
        };
        // A later player must not see the answers that the default policy has given.
        if !self.limits.solves_sealed() || !answers.given.is_empty() {
            return Ok(None);
        }
        self.widened(state, |search| {
            let mut game = SealedGame::new(state, ask);
            let mixtures = search.equilibrium(&mut game)?;
            let values = search.expected_payoff(&mut game, &mixtures)?;
            let position = &state.position;
            let players = position
                .order_from(decider(state))
                .filter(|&seat| position.is_in(seat));
            let stream = &mut search.current.stream;
            let draw =
                |seat: Seat| Move::Answer(ask.question.choice, mixtures[seat.index()].draw(stream));
            let moves: Vec<Move> = players.map(draw).collect();
            Ok(Some(search.preceded_by_all(
                &moves,
                Subtree::without_variation(values),
            )))
        })
    }

    /// The value of a root at which a sealed question is pending. The viewer's own answer counts,
    /// whether it is given or is the query's first move. All others are those of the equilibrium.
    pub(super) fn sealed_root(
        &mut self,
        root: &State<H::Storage>,
        query: Query,
    ) -> Result<Subtree> {
        let (mut game, mut mixtures) = self.solve_root(root)?;
        if let (Some(viewer), Some((_, answers))) = (query.viewer, root.sealed_question())
            && answers.given.contains(viewer)
        {
            mixtures[viewer.index()] = Mixture::pure(answers.by_seat[viewer.index()]);
        }
        if let Some(Move::Answer(_, answer)) = query.first_move {
            mixtures[decider(root).index()] = Mixture::pure(answer);
        }
        self.expected_payoff(&mut game, &mixtures)
            .map(Subtree::without_variation)
    }

    /// Draws the pending player's answer from their mixed strategy.
    pub(super) fn draw_sealed_answer(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<BestMove> {
        let root = self.root_for_decider(state, seed, 0)?;
        let (mut game, mixtures) = self.solve_root(&root)?;
        let answer = mixtures[decider(state).index()].draw(&mut self.current.stream);
        let best = BestMove {
            play: Move::Answer(game.ask.question.choice, answer),
            values: self.expected_payoff(&mut game, &mixtures)?,
            continuation: Variation::default(),
        };
        self.spare_states.push(root);
        Ok(best)
    }

    /// The pending player's mixed strategy at a sealed question, from the likeliest move. It is
    /// empty at any other step, and if the search does not solve such questions.
    pub fn mixed_strategy(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Vec<(Move, f32)>> {
        let mut strategy: Vec<(Move, f32)> = Vec::new();
        if !self.limits.solves_sealed() || state.sealed_question().is_none() {
            return Ok(strategy);
        }
        let has_secrets = self.house.ruleset().has_private_knowledge();
        let worlds = if has_secrets {
            self.limits.determinizations
        } else {
            1
        };
        for index in 0..worlds {
            let root = self.root_for_decider(state, seed, index)?;
            let (game, mixtures) = self.solve_root(&root)?;
            for &(answer, probability) in &mixtures[decider(state).index()].0 {
                let play = Move::Answer(game.ask.question.choice, answer);
                let share = probability / worlds as f32;
                match strategy.iter_mut().find(|(other, _)| *other == play) {
                    Some((_, total)) => *total += share,
                    None => strategy.push((play, share)),
                }
            }
        }
        strategy.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(strategy)
    }

    /// Replaces the sealed answers of all but `viewer` by what the search expects of those players.
    pub fn guess_answers(
        &mut self,
        state: &mut State<H::Storage>,
        viewer: Seat,
        seed: u64,
    ) -> Result<()> {
        if state
            .sealed_question()
            .is_none_or(|(_, answers)| answers.given.is_empty())
        {
            return Ok(());
        }
        let root = self.root_for_decider(state, seed, 0)?;
        if !self.limits.solves_sealed() {
            let guessed = root
                .sealed_question()
                .map(|(_, answers)| answers.by_seat)
                .unwrap_or_default();
            state.redraw_answers(Some(viewer), |ask| guessed[ask.question.seat.index()]);
            return Ok(());
        }
        let (_, mixtures) = self.solve_root(&root)?;
        let stream = &mut self.current.stream;
        state.redraw_answers(Some(viewer), |ask| {
            mixtures[ask.question.seat.index()].draw(stream)
        });
        Ok(())
    }

    /// A sealed question must be pending at `root`.
    fn solve_root<'s>(
        &mut self,
        root: &'s State<H::Storage>,
    ) -> Result<(SealedGame<'s, H::Storage>, Mixtures)> {
        let (ask, _) = root
            .sealed_question()
            .expect("a sealed question is pending");
        self.current.wide_path.push(Some(ask.question.choice));
        let mut game = SealedGame::new(root, ask);
        let mixtures = self.equilibrium(&mut game)?;
        Ok((game, mixtures))
    }

    fn equilibrium(&mut self, game: &mut SealedGame<H::Storage>) -> Result<Mixtures> {
        let SealedPlay::Equilibrium(mut resolution) = self.limits.sealed else {
            unreachable!("only a search that solves sealed questions asks for an equilibrium");
        };
        let players = game.state.position.still_in();
        let mut max_answers = usize::MAX;
        if players.len() > 2 {
            resolution.halvings = resolution.halvings.min(MAX_HALVINGS_IN_A_CROWD);
            max_answers = MAX_ANSWERS_IN_A_CROWD;
        }
        let span = game.ask.span;
        let mut stride = span.map_or(1, |span| first_stride(span, resolution));
        let mut answers: [Vec<OptionId>; Seat::LIMIT] =
            std::array::from_fn(|_| vec![OptionId::default()]);
        for seat in players.iter() {
            answers[seat.index()] = self.first_answers(game, seat, stride)?;
        }

        loop {
            let sizes = answers.each_ref().map(Vec::len);
            let profile =
                |indices: AnswerIndices| std::array::from_fn(|seat| answers[seat][indices[seat]]);
            let strategies = solve(sizes, resolution.iterations, |indices| {
                self.payoff(game, profile(indices))
            })?;
            let is_last = stride == 1 || resolution.halvings == 0;
            let max_answers = if span.is_some() {
                max_answers
            } else {
                usize::MAX
            };
            let mixtures: Mixtures = std::array::from_fn(|seat| {
                Mixture::new(&answers[seat], &strategies[seat], max_answers)
            });
            let Some(span) = span.filter(|_| !is_last) else {
                return Ok(mixtures);
            };
            stride = stride.div_ceil(2);
            resolution.halvings -= 1;
            for seat in players.iter() {
                answers[seat.index()] = finer_answers(
                    &mixtures,
                    players.iter(),
                    seat,
                    span,
                    stride,
                    resolution.kept,
                );
            }
        }
    }

    /// The open options of a list, or the numbers of the first grid and the rule's advice.
    fn first_answers(
        &self,
        game: &SealedGame<H::Storage>,
        seat: Seat,
        stride: usize,
    ) -> Result<Vec<OptionId>> {
        let view = game.state.view();
        let ask = game.ask.of(seat);
        let Some(span) = ask.span else {
            let pending = view
                .position
                .ask()
                .filter(|pending| pending.question.seat == seat);
            let open = match pending {
                Some(pending) => pending.question.options,
                None if self
                    .house
                    .ruleset()
                    .conditional
                    .contains(ask.question.choice) =>
                {
                    ask.open_options(self.house.allowed_answers(ask, view)?)
                }
                None => ask.question.options,
            };
            return Ok(open.iter().collect());
        };
        let grid = (span.first.index()..span.last.index()).step_by(stride);
        let mut answers: Vec<OptionId> = grid.map(OptionId::at).chain([span.last]).collect();
        if let Some(advice) = self.house.advice(ask, view)?
            && ask.offers(advice)
            && !answers.contains(&advice)
        {
            answers.push(advice);
        }
        Ok(answers)
    }

    fn payoff(
        &mut self,
        game: &mut SealedGame<H::Storage>,
        profile: AnswerProfile,
    ) -> Result<Prediction> {
        if let Some(&values) = game.by_answers.get(&profile) {
            return Ok(values);
        }
        let mut after = self.copy(game.state);
        after.presume_answers(profile);
        let own_answer = profile[decider(game.state).index()];
        self.play(
            &mut after,
            Move::Answer(game.ask.question.choice, own_answer),
        )?;
        let values = self.wide_child(after)?.values;
        game.by_answers.insert(profile, values);
        Ok(values)
    }

    /// The mean payoff of the mixtures. Where they have many combinations, it takes a sample.
    fn expected_payoff(
        &mut self,
        game: &mut SealedGame<H::Storage>,
        mixtures: &Mixtures,
    ) -> Result<Prediction> {
        let mut mean = Prediction::default();
        let combinations: usize = mixtures.iter().map(|mixture| mixture.0.len()).product();
        if combinations > MAX_COMBINATIONS {
            let mut stream = Stream::new(0);
            for _ in 0..MAX_COMBINATIONS {
                let profile = mixtures.each_ref().map(|mixture| mixture.draw(&mut stream));
                add_weighted(
                    &mut mean,
                    self.payoff(game, profile)?,
                    1.0 / MAX_COMBINATIONS as f32,
                );
            }
            return Ok(mean);
        }
        for combination in 0..combinations {
            let mut profile = AnswerProfile::default();
            let mut probability = 1.0;
            // The combination is a number with one digit for each seat.
            let mut digits = combination;
            for (answer, Mixture(entries)) in profile.iter_mut().zip(mixtures) {
                let (chosen, its_probability) = entries[digits % entries.len()];
                digits /= entries.len();
                *answer = chosen;
                probability *= its_probability;
            }
            add_weighted(&mut mean, self.payoff(game, profile)?, probability);
        }
        Ok(mean)
    }
}
