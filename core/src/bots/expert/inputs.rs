//! A position as the network's inputs. Every player has the same rows, and nothing here names a
//! rule.
//!
//! What the rows mean is part of the format of expert files.

use std::cell::RefCell;

use super::network::{BIAS, Chances, Network, STRENGTH, Sample};
use crate::Result;
use crate::engine::{Hook, HouseRules, Modifier, NoEvents, Position, Ruleset, Scope, StateView};
use crate::nouns::{Euro, Id, ObjectId, Seat, Set, Square};

/// The inputs of any number of positions.
#[derive(Default)]
pub(crate) struct Inputs {
    /// Those up to the last sample's end are in use.
    entries: Vec<(u32, f32)>,
    /// Where each seat's entries begin and end.
    samples: Vec<([usize; Seat::LIMIT + 1], Set<Seat>, bool)>,
}

impl Inputs {
    pub fn clear(&mut self) {
        self.samples.clear();
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn sample(&self, at: usize) -> Sample<'_> {
        let (edges, may_win, may_be_capped) = self.samples[at];
        Sample {
            by_seat: std::array::from_fn(|seat| &self.entries[edges[seat]..edges[seat + 1]]),
            may_win,
            may_be_capped,
        }
    }
}

/// Goes through the rows in order, and keeps those that are not zero.
struct Pen<'a> {
    entries: &'a mut [(u32, f32)],
    end: usize,
    row: usize,
}

impl Pen<'_> {
    #[inline(always)]
    fn numbers<const N: usize>(&mut self, values: [f32; N]) {
        for (at, entry) in self.entries[self.end..][..N].iter_mut().enumerate() {
            *entry = ((self.row + at) as u32, values[at]);
        }
        self.row = self.row + N;
        self.end = self.end + N;
    }

    /// Of the next `count` rows, only these are not zero.
    #[inline(always)]
    fn some(&mut self, count: usize, values: impl IntoIterator<Item = (usize, f32)>) {
        for (at, value) in values {
            self.entries[self.end] = ((self.row + at) as u32, value);
            self.end += usize::from(value != 0.0);
        }
        self.row += count;
    }

    #[inline(always)]
    fn one_of(&mut self, count: usize, hot: usize) {
        self.some(count, [(hot, 1.0)]);
    }
}

/// Nearly `sign(x) · log2(1 + |x|)`: smooth, quick, and the same on every platform.
#[inline(always)]
fn squash(x: f32) -> f32 {
    let bits = (x.abs() + 1.0).to_bits();
    let whole = (bits >> 23) as i32 - 127;
    let part = (bits & 0x7f_ffff) as i32 as f32 / (1 << 23) as f32;
    (whole as f32 + part * (4.0 / 3.0 - part * (1.0 / 3.0))).copysign(x)
}

#[inline(always)]
fn squash_all<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = squash(*value);
    }
    values
}

/// From 0 at nothing, through a half at `half`, towards 1.
#[inline(always)]
fn saturate(x: f32, half: f32) -> f32 {
    x / (x.abs() + half)
}

/// `f32::max` is slower, for it must care about NaN.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// What the whole table's money comes to, in units, after the house rules.
struct Books {
    worth: [f32; Seat::LIMIT],
    fees: [f32; Seat::LIMIT],
    /// The entry fee on each square, and a bit for each seat that would pay it.
    squares: [(f32, u8); Square::LIMIT],
    free: Set<ObjectId>,
    /// Who would share each seat's win.
    sides: [Set<Seat>; Seat::LIMIT],
    /// In the order of play.
    places: [usize; Seat::LIMIT],
    thrower: Seat,
}

impl Books {
    #[inline(always)]
    fn blank(position: &Position, objects: usize) -> Self {
        let mut places = [0; _];
        let thrower = position.step().seat().unwrap_or_default();
        position
            .order()
            .iter()
            .enumerate()
            .for_each(|(place, seat)| places[seat.index()] = place);
        let sides = std::array::from_fn(|seat| Set::only(Seat::at(seat)));
        Self {
            sides,
            worth: [0.0; _],
            fees: [0.0; _],
            squares: [(0.0, 0); _],
            free: Set::first(objects),
            places,
            thrower,
        }
    }
}

/// Reads the positions of one rule set.
pub(crate) struct Eyes {
    /// One over the sum that counts as 1.
    per_euro: f32,
    groups: Vec<Set<ObjectId>>,
    has_levels: bool,
    rows: usize,
    glance: RefCell<Inputs>,
}

/// A hook is asked here where play might never ask it. If it fails at that, the plain answer will
/// do.
#[inline(always)]
fn or_plain<T>(answer: Result<T>, plain: T) -> Result<T> {
    answer.or_else(|error| {
        if error.is_a_quick_failure() {
            Ok(plain)
        } else {
            Err(error)
        }
    })
}

#[inline(always)]
fn in_force(
    house: &impl HouseRules,
    view: StateView,
    figure: Modifier,
    plain: Euro,
) -> Result<Euro> {
    or_plain(
        view.adjust(house, figure, plain.0, &mut NoEvents).map(Euro),
        plain,
    )
}

impl Eyes {
    pub fn new(ruleset: &Ruleset, unit: Euro) -> Self {
        let edition = &ruleset.edition;
        let all = || edition.objects().map(|(id, _)| id);
        let group = |id| {
            all()
                .filter(|&other| edition.group(other) == edition.group(id))
                .collect::<Set<_>>()
        };
        let firsts =
            all().filter(|&id| edition.group(id).is_some() && group(id).iter().next() == Some(id));
        let has_levels = edition
            .objects
            .iter()
            .any(|object| !object.levels.is_empty());
        let per_euro = 1.0 / unit.0 as f32;
        let groups = firsts.map(group).collect();
        let eyes = Self {
            per_euro,
            groups,
            has_levels,
            rows: 0,
            glance: RefCell::default(),
        };
        let position = &Position::new(ruleset);
        let vars = &vec![0; ruleset.slots()];
        let mut pen = Pen {
            entries: &mut vec![(0, 0.0); 256 + 4 * ruleset.slots() + 2 * ruleset.variables.len()],
            end: 0,
            row: 0,
        };
        eyes.player::<true>(
            ruleset,
            StateView { position, vars },
            &Books::blank(position, 0),
            Seat::at(0),
            None,
            &mut pen,
        );
        Self {
            rows: pen.row,
            ..eyes
        }
    }

    /// How many a network needs.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// What the network makes of a position.
    pub fn judge(
        &self,
        network: &Network,
        house: &impl HouseRules,
        view: StateView,
        learner: Option<Seat>,
    ) -> Result<Chances> {
        let glance = &mut *self.glance.borrow_mut();
        glance.clear();
        self.read(house, view, learner, glance)
            .map(|()| network.chances(glance.sample(0)))
    }

    /// Adds a position. `learner` is the one who is not like the others, for an expert that was
    /// trained against a bot.
    pub fn read<H: HouseRules>(
        &self,
        house: &H,
        view: StateView,
        learner: Option<Seat>,
        to: &mut Inputs,
    ) -> Result<()> {
        let ruleset = house.ruleset();
        let end = to
            .samples
            .last()
            .map_or(0, |(edges, ..)| edges[Seat::LIMIT]);
        let books = &mut Books::blank(view.position, ruleset.edition.objects.len());
        self.fill(books, house, view)?;
        to.entries.resize(
            to.entries.len().max(end + ruleset.players * self.rows + 1),
            (0, 0.0),
        );
        let mut edges = [end; Seat::LIMIT + 1];
        let mut pen = Pen {
            entries: &mut to.entries,
            end,
            row: 0,
        };
        for seat in (0..Seat::LIMIT).map(Seat::at) {
            match H::ANY {
                _ if seat.index() >= ruleset.players => {}
                true => self.player::<true>(ruleset, view, books, seat, learner, &mut pen),
                false => self.player::<false>(ruleset, view, books, seat, learner, &mut pen),
            }
            edges[seat.index() + 1] = pen.end;
            pen.row = 0;
        }
        let judges = !house.defining(Hook::OnEnd).is_empty();
        let may_win = if judges {
            Set::first(ruleset.players)
        } else {
            view.position.still_in()
        };
        to.samples.push((edges, may_win, !view.position.is_timed()));
        Ok(())
    }

    #[inline(always)]
    fn money(&self, sum: Euro) -> f32 {
        sum.0 as f32 * self.per_euro
    }

    #[inline(always)]
    fn fill(&self, books: &mut Books, house: &impl HouseRules, view: StateView) -> Result<()> {
        let edition = &house.ruleset().edition;
        let position = view.position;
        for seat in house
            .ruleset()
            .seats()
            .filter(|_| !house.defining(Hook::OnEnd).is_empty())
        {
            books.sides[seat.index()] = or_plain(view.sharers(house, seat), Set::only(seat))?;
        }
        for seat in position.still_in().iter() {
            let mut worth = position.cash(seat);
            let side = books.sides[seat.index()];
            let rival = || {
                position
                    .from(seat)
                    .find(|&other| position.is_in(other) && !side.contains(other))
            };
            let payer = if house.defining(Hook::Fee).is_empty() {
                seat
            } else {
                rival().unwrap_or(seat)
            };
            for id in position.holdings(seat).iter() {
                let fee = self.money(in_force(
                    house,
                    view,
                    Modifier::Fee(payer, id),
                    position.fee(&edition[id]),
                )?);
                books.squares[edition[id].square.index()] = (fee, !(side.bits() as u8));
                books.fees[seat.index()] += fee;
                books.free.remove(id);
                worth += edition[id].price;
            }
            books.worth[seat.index()] = self
                .money(in_force(house, view, Modifier::Worth(seat), worth)?)
                .max(0.0);
        }
        Ok(())
    }

    #[inline(always)]
    fn player<const RULES: bool>(
        &self,
        ruleset: &Ruleset,
        view: StateView,
        books: &Books,
        seat: Seat,
        learner: Option<Seat>,
        pen: &mut Pen,
    ) {
        let edition = &ruleset.edition;
        let position = view.position;
        let at = seat.index();
        let of_side = |each: &[f32]| {
            books.sides[at]
                .iter()
                .map(|seat| each[seat.index()])
                .sum::<f32>()
        };
        let worth = of_side(&books.worth);
        let fees = of_side(&books.fees);
        let is_in = position.is_in(seat);
        let left = (position.last_round() - position.round()) as f32;
        let strength = squash(4.0 * (worth + 2.0 * fees * saturate(left, 8.0)));
        pen.one_of(STRENGTH, BIAS);
        pen.numbers([strength - 2.5]);
        pen.some(
            3 * Seat::LIMIT,
            [
                (at + usize::from(is_in) * Seat::LIMIT, 1.0),
                (at + 2 * Seat::LIMIT, strength / 4.0),
            ],
        );
        pen.some(1, [(0, f32::from(learner == Some(seat)))]);
        if !is_in {
            return;
        }
        self.standing(position, books, seat, pen);
        self.outlook(ruleset, position, books, seat, pen);
        let held = position.holdings(seat);
        pen.some(
            edition.objects.len(),
            held.iter().map(|id| (id.index(), 1.0)),
        );
        pen.one_of(edition.board.len(), position.square(seat).index());
        pen.one_of(edition.eurobank.len(), position.eurobank(seat));
        let wholes = self
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| group.bits() & !held.bits() == 0);
        pen.some(ObjectId::LIMIT, wholes.map(|(group, _)| (group, 1.0)));
        let levels = if self.has_levels { held } else { Set::EMPTY }.iter();
        pen.some(
            edition.objects.len(),
            levels.map(|id| (id.index(), f32::from(position.level(&edition[id])) / 2.0)),
        );
        pen.some(
            2,
            [
                (0, squash(position.skips(seat) as f32)),
                (1, squash(position.extra_turns(seat).into())),
            ],
        );
        if RULES {
            self.variables(ruleset, view, books, seat, pen);
        }
    }

    /// Money, by itself and beside the others'.
    #[inline(always)]
    fn standing(&self, position: &Position, books: &Books, seat: Seat, pen: &mut Pen) {
        let cash = self.money(position.cash(seat));
        let worth = books.worth[seat.index()];
        let fees = books.fees[seat.index()];
        let all_worth = books.worth.iter().sum::<f32>();
        let all_fees = books.fees.iter().sum::<f32>();
        let count = position.still_in().len() as f32;
        let rivals = 0..Seat::LIMIT;
        let lead = worth
            - rivals
                .map(|other| books.worth[other] * f32::from(other != seat.index()))
                .fold(0.0, larger);
        let left = (position.last_round() - position.round()) as f32;
        let income = count * fees - all_fees;
        let round = position.round() as f32;
        let logs = squash_all([
            4.0 * cash,
            8.0 * worth,
            4.0 * fees,
            2.0 * income,
            2.0 * lead,
            cash / 2.0,
            left,
            round,
        ]);
        pen.numbers([
            logs[0] - 1.0,
            logs[1] - 3.0,
            logs[2] - 1.5,
            logs[3],
            logs[4],
            logs[5],
        ]);
        pen.numbers([
            2.0 * saturate(cash, 0.2) - 1.0,
            2.0 * saturate(worth, 0.5) - 1.0,
            4.0 * (worth / (all_worth + 0.01) - 1.0 / count),
            2.0 * income / (count * all_fees + 0.5),
            if position.is_timed() {
                2.0 * saturate(lead, 0.15 * (left + 1.0).sqrt())
            } else {
                0.0
            },
            2.0 * saturate(lead, 0.15 * (left + 1.0)),
        ]);
        let has_the_dice = books.thrower == seat;
        let clock = [logs[6] * 0.2 - 1.0, logs[7] * 0.3 - 1.0, 2.0 / (left + 1.0)];
        pen.some(
            3,
            (0..3).map(|at| (at, clock[at] * f32::from(has_the_dice))),
        );
    }

    /// What the next throws may bring.
    #[inline(always)]
    fn outlook(
        &self,
        ruleset: &Ruleset,
        position: &Position,
        books: &Books,
        seat: Seat,
        pen: &mut Pen,
    ) {
        let edition = &ruleset.edition;
        let cash = position.cash(seat);
        let place = books.places[seat.index()];
        let thrower = books.places[books.thrower.index()];
        let wait = if place < thrower {
            place + ruleset.players - thrower
        } else {
            place - thrower
        };
        pen.one_of(Seat::LIMIT, wait);
        let mut danger = 0.0;
        let mut short = 0.0;
        let mut in_reach = 0u64;
        for steps in 0..edition.big {
            let square = ruleset
                .ahead(position.square(seat), i64::from(steps) + 1)
                .index();
            let (fee, payers) = books.squares[square];
            let fee = if payers >> seat.index() & 1 == 1 {
                fee
            } else {
                0.0
            };
            danger = danger + fee;
            short = short + larger(fee - self.money(cash), 0.0);
            in_reach |= 1 << square;
        }
        let mut affordable = Euro::ZERO;
        let mut near = Euro::ZERO;
        for object in books.free.iter().map(|id| &edition[id]) {
            let fee = object.fee * i64::from(object.price <= cash);
            affordable = affordable + fee;
            near = near + fee * (in_reach >> object.square.index() & 1) as i64;
        }
        let affordable = self.money(affordable);
        let chance = self.money(near);
        let per_throw = 6.0 / f32::from(edition.big);
        let logs = squash_all([
            danger * per_throw,
            short * per_throw,
            chance * per_throw,
            affordable,
        ]);
        let is_last = position.round() == position.last_round() && place < thrower;
        pen.numbers([logs[0], logs[1], logs[2], logs[3], f32::from(is_last)]);
    }

    /// A variable may be a flag, a count or a sum, so it has a row for each scale. Those of the
    /// game, and of free objects, go with whoever has the dice.
    #[inline(always)]
    fn variables(
        &self,
        ruleset: &Ruleset,
        view: StateView,
        books: &Books,
        seat: Seat,
        pen: &mut Pen,
    ) {
        let position = view.position;
        let objects = ruleset.edition.objects.len();
        let has_the_dice = books.thrower == seat;
        let scales = |value: f32| {
            [
                (0, saturate(value, 1.0) * 2.0),
                (1, squash(4.0 * value * self.per_euro)),
            ]
        };
        for variable in &ruleset.variables {
            let value = |holder: usize| view.vars[variable.slot + holder] as f32;
            match variable.scope {
                Scope::Game => pen.some(2, scales(if has_the_dice { value(0) } else { 0.0 })),
                Scope::Player => pen.some(2, scales(value(seat.index()))),
                Scope::Object => {
                    let held = position.holdings(seat).iter().map(Id::index);
                    let free = books.free.iter().map(Id::index).filter(|_| has_the_dice);
                    pen.some(2, scales(held.clone().map(value).sum()));
                    pen.some(objects, held.map(|id| (id, saturate(value(id), 1.0))));
                    pen.some(objects, free.map(|id| (id, saturate(value(id), 1.0))));
                }
            }
        }
        for secret in &ruleset.secrets {
            let number = view.vars[secret.slot + seat.index()].unsigned_abs() as usize;
            pen.one_of(usize::from(ruleset[secret.die].sides) + 1, number);
        }
    }
}
