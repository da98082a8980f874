//! A position as the network's input features.
//!
//! Every player has the same features, and none of them names a house rule. The order and the
//! meaning of the features are part of the format of expert files. A constant that has no name only
//! centres or scales a feature to about the range from -2 to 2.
//!
//! Format 2 has the features of format 1, and then those of `prospects`.

mod buffer;
mod prospects;
mod squash;
mod variables;

use std::cell::{RefCell, RefMut};
use std::ops::Range;

pub(super) use self::buffer::FeatureBuffer;
use self::buffer::{EncodedPosition, SparseWriter};
use self::prospects::ProspectFeatures;
use self::squash::{fast_max, signed_log, signed_logs, softsign};
use self::variables::features_of_objects;
use super::model::ExpertFormat;
use super::value_cache::ValueCache;
use super::weights::{BIAS_ROW, STRENGTH_ROW};
use crate::Result;
use crate::internal::engine::{Hook, HouseRules, Position, Quotes, Ruleset, StateView};
use crate::internal::nouns::{Euro, Id, ObjectId, Seat, Set, Square};

/// In a player's strength, their entry fees count up to this many times beside their worth.
const FEE_WEIGHT: f32 = 2.0;
/// With this many rounds left, the fees count half as much as that.
const HALF_WEIGHT_ROUNDS: f32 = 8.0;
/// About how far one round moves the lead, in the model's units.
const SWING_PER_ROUND: f32 = 0.15;

/// The entry fee on one square.
#[derive(Clone, Copy, Default)]
struct SquareFee {
    amount: f32,
    /// A bit for each seat that would pay it.
    payers: u8,
}

impl SquareFee {
    #[inline(always)]
    fn owed_by(self, seat: Seat) -> f32 {
        let pays = (self.payers >> seat.index()) & 1 == 1;
        if pays { self.amount } else { 0.0 }
    }
}

/// What all players' features share. Sums are in the model's units, after the house rules.
struct TableSummary {
    worth: [f32; Seat::LIMIT],
    /// The sum of the entry fees of each player's objects.
    fees: [f32; Seat::LIMIT],
    /// The highest of those fees.
    highest_fees: [f32; Seat::LIMIT],
    squares: [SquareFee; Square::LIMIT],
    free_objects: Set<ObjectId>,
    /// For each seat: the seats that would share its win, itself included.
    teams: [Set<Seat>; Seat::LIMIT],
    /// Each seat's place in the order of play.
    places: [usize; Seat::LIMIT],
    mover: Seat,
}

impl TableSummary {
    #[inline(always)]
    fn blank(position: &Position, objects: usize) -> Self {
        let mut places = [0; Seat::LIMIT];
        for (place, seat) in position.order().iter().enumerate() {
            places[seat.index()] = place;
        }
        Self {
            worth: [0.0; _],
            fees: [0.0; _],
            highest_fees: [0.0; _],
            squares: [SquareFee::default(); _],
            free_objects: Set::first(objects),
            teams: std::array::from_fn(|seat| Set::only(Seat::at(seat))),
            places,
            mover: position.step().seat().unwrap_or_default(),
        }
    }

    #[inline(always)]
    fn team_total(&self, seat: Seat, by_seat: &[f32; Seat::LIMIT]) -> f32 {
        self.teams[seat.index()]
            .iter()
            .map(|teammate| by_seat[teammate.index()])
            .sum()
    }
}

/// One player in one position.
#[derive(Clone, Copy)]
struct Subject<'a> {
    ruleset: &'a Ruleset,
    view: StateView<'a>,
    summary: &'a TableSummary,
    seat: Seat,
    /// Whether this is the seat of a model that was trained against another bot.
    is_learner: bool,
}

impl Subject<'_> {
    /// Features of the whole game are written once, with those of the player who is to move.
    #[inline(always)]
    fn is_mover(&self) -> bool {
        self.summary.mover == self.seat
    }

    #[inline(always)]
    fn rounds_left(&self) -> f32 {
        (self.view.position.last_round() - self.view.position.round()) as f32
    }
}

/// Encodes the positions of one rule set.
pub(super) struct FeatureEncoder {
    units_per_euro: f32,
    /// The edition's groups of objects, by their first object.
    groups: Vec<Set<ObjectId>>,
    /// See [`reaches`].
    reaches: Vec<(i64, f32)>,
    has_levels: bool,
    has_kept_cards: bool,
    prospects: ProspectFeatures,
    feature_count: usize,
    /// The features of the board and of the house rules, many of which are seldom met.
    rare_rows: Range<usize>,
    /// Those of them that are of single objects and squares.
    particular_rows: Vec<Range<usize>>,
    scratch: RefCell<FeatureBuffer>,
    /// The values of positions that need not be encoded again.
    pub cache: ValueCache,
}

impl FeatureEncoder {
    /// `unit` is the sum of money that counts as 1.
    pub fn new(ruleset: &Ruleset, unit: Euro, format: ExpertFormat) -> Self {
        let objects = &ruleset.edition.objects;
        let mut encoder = Self {
            units_per_euro: 1.0 / unit.0 as f32,
            groups: groups(ruleset),
            reaches: reaches(ruleset),
            has_levels: objects.iter().any(|object| !object.levels.is_empty()),
            has_kept_cards: ruleset.edition.keepable_cards().next().is_some(),
            prospects: ProspectFeatures::new(ruleset, unit, format),
            feature_count: 0,
            rare_rows: 0..0,
            particular_rows: Vec::new(),
            scratch: RefCell::default(),
            cache: ValueCache::default(),
        };
        encoder.count_features(ruleset);
        encoder
    }

    /// Counts by encoding one player of a new game.
    fn count_features(&mut self, ruleset: &Ruleset) {
        let position = Position::new(ruleset);
        let vars = vec![0; ruleset.slots()];
        let subject = Subject {
            ruleset,
            view: StateView {
                position: &position,
                vars: &vars,
            },
            summary: &TableSummary::blank(&position, 0),
            seat: Seat::at(0),
            is_learner: false,
        };
        // The features of the board are fewer than 256, and the others grow with the variables.
        let more_than_enough = 256 + 4 * ruleset.slots() + 2 * ruleset.variables.len();
        let mut entries = vec![(0, 0.0); more_than_enough];
        let mut writer = SparseWriter {
            entries: &mut entries,
            end: 0,
            row: 0,
        };
        self.write_player(subject, true, &mut writer);
        self.feature_count = writer.row;

        writer.row = 0;
        writer.end = 0;
        self.write_board(subject, &mut writer);
        self.write_variables(subject, &mut writer);
        let end = self.feature_count - self.prospects.count();
        self.rare_rows = end - writer.row..end;

        writer.row = self.rare_rows.start;
        writer.end = 0;
        self.write_board(subject, &mut writer);
        self.particular_rows.push(self.rare_rows.start..writer.row);
        for variable in &ruleset.variables {
            self.write_variable(subject, variable, &mut writer);
            let count = features_of_objects(variable, ruleset.edition.objects.len());
            self.particular_rows.push(writer.row - count..writer.row);
        }
    }

    pub fn rare_rows(&self) -> Range<usize> {
        self.rare_rows.clone()
    }

    /// For each feature, whether it is of a single object or square.
    pub fn which_are_particular(&self) -> Vec<bool> {
        let is_particular = |row| self.particular_rows.iter().any(|rows| rows.contains(&row));
        (0..self.feature_count).map(is_particular).collect()
    }

    /// Beside the strength, the features that a new network takes for signs of it: each row, and
    /// how much it counts.
    pub fn signs_of_strength(&self) -> impl Iterator<Item = (usize, f32)> {
        (self.rare_rows.end..).zip(self.prospects.first_guess().iter().copied())
    }

    /// The number of features of one player, which is the number of rows in the weights.
    pub fn feature_count(&self) -> usize {
        self.feature_count
    }

    /// [`FeatureEncoder::encode`] into a scratch buffer, which then holds only this position.
    #[inline]
    pub fn encode_one(
        &self,
        house: &impl HouseRules,
        view: StateView,
        learner: Option<Seat>,
    ) -> Result<RefMut<'_, FeatureBuffer>> {
        let mut buffer = self.scratch.borrow_mut();
        buffer.clear();
        self.encode(house, view, learner, &mut buffer)?;
        Ok(buffer)
    }

    /// Appends a position to `buffer`. `learner` is the model's own seat, if it was trained against
    /// another bot.
    pub fn encode<H: HouseRules>(
        &self,
        house: &H,
        view: StateView,
        learner: Option<Seat>,
        buffer: &mut FeatureBuffer,
    ) -> Result<()> {
        let ruleset = house.ruleset();
        let mut summary = TableSummary::blank(view.position, ruleset.edition.objects.len());
        self.summarise(house, view, &mut summary)?;

        let start = buffer.entries_in_use();
        // The writer needs one spare entry, for a zero that it will not keep.
        let needed = start + ruleset.players * self.feature_count + 1;
        if buffer.entries.len() < needed {
            buffer.entries.resize(needed, (0, 0.0));
        }
        let mut writer = SparseWriter {
            entries: &mut buffer.entries,
            end: start,
            row: 0,
        };
        let mut bounds = [start; Seat::LIMIT + 1];
        for seat in (0..Seat::LIMIT).map(Seat::at) {
            if seat.index() < ruleset.players {
                let is_learner = learner == Some(seat);
                let subject = Subject {
                    ruleset,
                    view,
                    summary: &summary,
                    seat,
                    is_learner,
                };
                writer.row = 0;
                self.write_player(subject, H::ANY, &mut writer);
            }
            bounds[seat.index() + 1] = writer.end;
        }

        // A rule that names the winners may name a bankrupt player.
        let contenders = if rule_names_winners(house) {
            Set::first(ruleset.players)
        } else {
            view.position.still_in()
        };
        buffer.positions.push(EncodedPosition {
            bounds,
            contenders,
            may_be_capped: !view.position.is_timed(),
        });
        Ok(())
    }

    #[inline(always)]
    fn units(&self, sum: Euro) -> f32 {
        sum.0 as f32 * self.units_per_euro
    }

    #[inline(always)]
    fn summarise(
        &self,
        house: &impl HouseRules,
        view: StateView,
        summary: &mut TableSummary,
    ) -> Result<()> {
        let edition = &house.ruleset().edition;
        let position = view.position;
        let quotes = Quotes::new(house, view).refusing_runaways();
        if rule_names_winners(house) {
            for seat in house.ruleset().seats() {
                summary.teams[seat.index()] = quotes.team(seat)?;
            }
        }
        for owner in position.still_in().iter() {
            // A rule may charge each payer another fee. The features use the next rival's.
            let team = summary.teams[owner.index()];
            let payer = if house.defining(Hook::Fee).is_empty() {
                owner
            } else {
                next_rival(position, owner, team)
            };
            for id in position.holdings(owner).iter() {
                let fee = self.units(quotes.fee(payer, id)?);
                let payers = !(team.bits() as u8);
                summary.squares[edition[id].square.index()] = SquareFee {
                    amount: fee,
                    payers,
                };
                summary.fees[owner.index()] += fee;
                let highest = &mut summary.highest_fees[owner.index()];
                *highest = fast_max(*highest, fee);
                summary.free_objects.remove(id);
            }
            summary.worth[owner.index()] = self.units(quotes.worth(owner)?).max(0.0);
        }
        Ok(())
    }

    #[inline(always)]
    fn write_player(&self, subject: Subject, has_house_rules: bool, writer: &mut SparseWriter) {
        let Subject { summary, seat, .. } = subject;
        let is_in = subject.view.position.is_in(seat);

        let worth = summary.team_total(seat, &summary.worth);
        let fees = summary.team_total(seat, &summary.fees);
        let time_to_collect = softsign(subject.rounds_left(), HALF_WEIGHT_ROUNDS);
        let fees_to_come = FEE_WEIGHT * fees * time_to_collect;
        let wealth = worth + fees_to_come;
        let strength = signed_log(4.0 * wealth);
        // Of the rows before the strength, only the bias is a feature, and it is always 1.
        writer.sparse(STRENGTH_ROW, [(BIAS_ROW, 1.0)]);
        writer.dense([strength - 2.5]);

        // Seats are not equal, so each has rows of its own: when out, when in, and for strength.
        writer.one_hot(
            2 * Seat::LIMIT,
            seat.index() + usize::from(is_in) * Seat::LIMIT,
        );
        writer.sparse(Seat::LIMIT, [(seat.index(), strength / 4.0)]);
        writer.single(subject.is_learner.into());
        if !is_in {
            return;
        }
        self.write_money(subject, writer);
        self.write_next_throw(subject, writer);
        self.write_board(subject, writer);
        if has_house_rules {
            self.write_variables(subject, writer);
        }
        self.prospects
            .write(subject, wealth, time_to_collect, writer);
    }

    /// The player's money, by itself and beside the others', and the time that is left.
    #[inline(always)]
    fn write_money(&self, subject: Subject, writer: &mut SparseWriter) {
        let Subject { summary, seat, .. } = subject;
        let position = subject.view.position;
        let cash = self.units(position.cash(seat));
        let worth = summary.worth[seat.index()];
        let fees = summary.fees[seat.index()];
        let total_worth: f32 = summary.worth.iter().sum();
        let total_fees: f32 = summary.fees.iter().sum();
        let players = position.still_in().len() as f32;
        let rounds_left = subject.rounds_left();

        let worth_if_other = |other: usize| summary.worth[other] * f32::from(other != seat.index());
        let lead = worth - (0..Seat::LIMIT).map(worth_if_other).fold(0.0, fast_max);
        // What the others pay this player, less what this player pays them.
        let net_income = players * fees - total_fees;

        let [
            log_cash,
            log_worth,
            log_fees,
            log_income,
            log_lead,
            log_large_cash,
            log_rounds_left,
            log_round,
        ] = signed_logs([
            4.0 * cash,
            8.0 * worth,
            4.0 * fees,
            2.0 * net_income,
            2.0 * lead,
            cash / 2.0,
            rounds_left,
            position.round() as f32,
        ]);
        writer.dense([
            log_cash - 1.0,
            log_worth - 3.0,
            log_fees - 1.5,
            log_income,
            log_lead,
            log_large_cash,
        ]);

        // The lead beside the swings that are still to come, which grow with the root of the time.
        let lead_to_keep = if position.is_timed() {
            softsign(lead, SWING_PER_ROUND * (rounds_left + 1.0).sqrt())
        } else {
            0.0
        };
        writer.dense([
            2.0 * softsign(cash, 0.2) - 1.0,
            2.0 * softsign(worth, 0.5) - 1.0,
            4.0 * (worth / (total_worth + 0.01) - 1.0 / players),
            2.0 * net_income / (players * total_fees + 0.5),
            2.0 * lead_to_keep,
            2.0 * softsign(lead, SWING_PER_ROUND * (rounds_left + 1.0)),
        ]);

        let if_mover = f32::from(subject.is_mover());
        writer.single((log_rounds_left * 0.2 - 1.0) * if_mover);
        writer.single((log_round * 0.3 - 1.0) * if_mover);
        writer.single(2.0 / (rounds_left + 1.0) * if_mover);
    }

    /// When the player throws next, and what that throw may bring.
    #[inline(always)]
    fn write_next_throw(&self, subject: Subject, writer: &mut SparseWriter) {
        let Subject {
            ruleset,
            summary,
            seat,
            ..
        } = subject;
        let edition = &ruleset.edition;
        let position = subject.view.position;
        let cash = position.cash(seat);

        let place = summary.places[seat.index()];
        let movers_place = summary.places[summary.mover.index()];
        let has_played_this_round = place < movers_place;
        let turns_to_wait = if has_played_this_round {
            place + ruleset.players - movers_place
        } else {
            place - movers_place
        };
        writer.one_hot(Seat::LIMIT, turns_to_wait);

        let mut fees_ahead = 0.0;
        let mut shortfalls_ahead = 0.0;
        let mut squares_ahead = 0u64;
        for &(steps, weight) in &self.reaches {
            let square = ruleset.ahead(position.square(seat), steps).index();
            let fee = summary.squares[square].owed_by(seat);
            fees_ahead += weight * fee;
            shortfalls_ahead += weight * fast_max(fee - self.units(cash), 0.0);
            squares_ahead |= 1 << square;
        }

        // The entry fees of the free objects that the player can afford: anywhere, and within one
        // throw. Multiplying by 0 or 1 avoids branches that cannot be predicted.
        let mut affordable = Euro::ZERO;
        let mut affordable_ahead = Euro::ZERO;
        for object in summary.free_objects.iter().map(|id| &edition[id]) {
            let fee = object.fee * i64::from(object.price <= cash);
            affordable += fee;
            affordable_ahead += fee * ((squares_ahead >> object.square.index()) & 1) as i64;
        }

        // Sums over the squares ahead are scaled to a die of six sides.
        let scale = 6.0 / f32::from(edition.big);
        writer.dense(signed_logs([
            fees_ahead * scale,
            shortfalls_ahead * scale,
            self.units(affordable_ahead) * scale,
            self.units(affordable),
        ]));
        let has_no_throw_left = position.round() == position.last_round() && has_played_this_round;
        writer.dense([has_no_throw_left.into()]);
    }

    /// The player's objects, pawns, complete groups, levels, and missed and extra turns.
    #[inline(always)]
    fn write_board(&self, subject: Subject, writer: &mut SparseWriter) {
        let edition = &subject.ruleset.edition;
        let position = subject.view.position;
        let seat = subject.seat;
        let held = position.holdings(seat);
        writer.sparse(
            edition.objects.len(),
            held.iter().map(|id| (id.index(), 1.0)),
        );
        writer.one_hot(edition.board.len(), position.square(seat).index());
        writer.one_hot(edition.eurobank.len().max(1), position.eurobank(seat));

        let is_complete = |group: &Set<ObjectId>| group.bits() & !held.bits() == 0;
        let complete = self
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| is_complete(group));
        writer.sparse(ObjectId::LIMIT, complete.map(|(index, _)| (index, 1.0)));

        let levelled = if self.has_levels { held } else { Set::EMPTY };
        let level = |id: ObjectId| (id.index(), f32::from(position.level(&edition[id])) / 2.0);
        writer.sparse(edition.objects.len(), levelled.iter().map(level));

        writer.single(signed_log(position.skips(seat) as f32));
        writer.single(signed_log(position.extra_turns(seat).into()));
        if self.has_kept_cards {
            writer.single(position.kept_cards(edition, seat).count() as f32);
        }
    }
}

/// How far a throw can move the main pawn, each distance with its weight. The weights add up to the
/// sides of the big die.
fn reaches(Ruleset { edition, .. }: &Ruleset) -> Vec<(i64, f32)> {
    let big = i64::from(edition.big);
    let small = i64::from(edition.small);
    if !edition.moves_by_sum {
        return (1..=big).map(|steps| (steps, 1.0)).collect();
    }
    let ways = |sum: i64| {
        (1..=big)
            .filter(|face| (1..=small).contains(&(sum - face)))
            .count()
    };
    (2..=big + small)
        .map(|sum| (sum, ways(sum) as f32 / small as f32))
        .collect()
}

#[inline(always)]
fn rule_names_winners(house: &impl HouseRules) -> bool {
    !house.defining(Hook::OnEnd).is_empty()
}

/// The next player in the order of play who is still in and not on `team`, or else `seat`.
#[inline(always)]
fn next_rival(position: &Position, seat: Seat, team: Set<Seat>) -> Seat {
    let is_rival = |&other: &Seat| position.is_in(other) && !team.contains(other);
    position.order_from(seat).find(is_rival).unwrap_or(seat)
}

fn groups(ruleset: &Ruleset) -> Vec<Set<ObjectId>> {
    let edition = &ruleset.edition;
    let objects = || edition.objects().map(|(id, _)| id);
    let mut groups = Vec::new();
    for name in objects().filter_map(|id| edition.group(id)) {
        let members = objects()
            .filter(|&id| edition.group(id) == Some(name))
            .collect();
        if !groups.contains(&members) {
            groups.push(members);
        }
    }
    groups
}
