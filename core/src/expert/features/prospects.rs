//! The features that format 2 adds: what a player's groups may come to, and what threatens them.
//!
//! They are made from the edition's groups and levels. Whether those matter under the house rules is
//! for the network to learn.

use super::buffer::SparseWriter;
use super::squash::{fast_max, signed_log, signed_logs, softsign};
use super::{Subject, groups};
use crate::internal::edition::Object;
use crate::internal::engine::Ruleset;
use crate::internal::expert::model::ExpertFormat;
use crate::internal::nouns::{Euro, Id, ObjectId, Set};

const GROUP_FEATURES: usize = 8;
const RIVAL_FEATURES: usize = 5;
/// How much a new network counts the first features of the groups, beside the strength.
const FIRST_GUESS: [f32; 4] = [1.0, 1.0, 0.5, 0.3];

/// One of the edition's groups. Sums are in the model's units.
struct GroupFacts {
    members: Set<ObjectId>,
    prices: f32,
    /// The sum of its entry fees at the highest level.
    top_fees: f32,
    levels: usize,
}

/// The entry fees that a player's groups may yet bring, by how far off they are.
#[derive(Default)]
struct GroupProspects {
    /// The most that the player's cash would add, if it went into the levels of one whole group.
    within_reach: f32,
    /// All that the levels of whole groups could still add.
    in_whole_groups: f32,
    /// Of the groups that the player has a part of, each by the square of that share. The first sum
    /// is of those that no rival has a part of.
    in_parts: [f32; 2],
    /// Likewise, of the groups that lack one object.
    one_short: [f32; 2],
    prices_of_whole_groups: f32,
    whole_groups: f32,
}

pub(super) struct ProspectFeatures {
    units_per_euro: f32,
    groups: Vec<GroupFacts>,
    compares_with_rivals: bool,
}

fn top_fee(object: &Object) -> Euro {
    object.levels.last().map_or(object.fee, |level| level.fee)
}

impl ProspectFeatures {
    pub fn new(ruleset: &Ruleset, unit: Euro, format: ExpertFormat) -> Self {
        let units_per_euro = 1.0 / unit.0 as f32;
        let facts = |members: Set<ObjectId>| {
            let objects = members.iter().map(|id| &ruleset.edition[id]);
            let total = |of: fn(&Object) -> Euro| {
                objects.clone().map(of).sum::<Euro>().0 as f32 * units_per_euro
            };
            GroupFacts {
                members,
                prices: total(|object| object.price),
                top_fees: total(top_fee),
                levels: objects
                    .clone()
                    .map(|object| object.levels.len())
                    .fold(0, usize::max),
            }
        };
        let is_present = format == ExpertFormat::Second;
        Self {
            units_per_euro,
            groups: if is_present {
                groups(ruleset).into_iter().map(facts).collect()
            } else {
                Vec::new()
            },
            // Without a rule's decisions, such as bids and trades, these do not repay their time.
            compares_with_rivals: is_present && !ruleset.choices.is_empty(),
        }
    }

    pub fn count(&self) -> usize {
        GROUP_FEATURES * usize::from(!self.groups.is_empty())
            + RIVAL_FEATURES * usize::from(self.compares_with_rivals)
    }

    /// How much a new network counts the first of these features, beside the strength.
    pub fn first_guess(&self) -> &'static [f32] {
        if self.groups.is_empty() {
            &[]
        } else {
            &FIRST_GUESS
        }
    }

    /// `wealth` is the sum whose logarithm is the player's strength. `time_to_collect` falls from 1
    /// to 0 as the rounds run out.
    #[inline(always)]
    pub fn write(
        &self,
        subject: Subject,
        wealth: f32,
        time_to_collect: f32,
        writer: &mut SparseWriter,
    ) {
        if !self.groups.is_empty() {
            self.write_groups(subject, wealth, time_to_collect, writer);
        }
        if self.compares_with_rivals {
            self.write_rivals(subject, writer);
        }
    }

    /// Most of these are what the strength would gain if a prospect were a part of the wealth.
    fn write_groups(
        &self,
        subject: Subject,
        wealth: f32,
        time_to_collect: f32,
        writer: &mut SparseWriter,
    ) {
        let prospects = self.group_prospects(subject);
        let sums = [
            prospects.within_reach,
            prospects.in_whole_groups * 0.25,
            prospects.in_parts[0] * 0.25,
            prospects.in_parts[1] * 0.25,
            prospects.one_short[0] * 0.25,
            prospects.one_short[1] * 0.25,
            prospects.prices_of_whole_groups,
        ];
        let strength = signed_log(4.0 * wealth);
        let with_each = signed_logs(sums.map(|sum| 4.0 * (wealth + sum * time_to_collect)));
        let gains = with_each.into_iter().map(|with| with - strength);
        let all = gains.chain([signed_log(prospects.whole_groups)]);
        writer.sparse(GROUP_FEATURES, all.enumerate());
    }

    fn group_prospects(&self, subject: Subject) -> GroupProspects {
        let held = subject.view.position.holdings(subject.seat).bits();
        let free = subject.summary.free_objects.bits();
        let mut prospects = GroupProspects::default();
        for group in &self.groups {
            let lacking = group.members.bits() & !held;
            if lacking == 0 {
                self.add_whole_group(subject, group, &mut prospects);
            } else if lacking != group.members.bits() {
                let share = 1.0 - lacking.count_ones() as f32 / group.members.len() as f32;
                let is_blocked = usize::from(lacking & !free != 0);
                prospects.in_parts[is_blocked] += share * share * group.top_fees;
                if lacking.is_power_of_two() {
                    prospects.one_short[is_blocked] += group.top_fees;
                }
            }
        }
        prospects
    }

    fn add_whole_group(
        &self,
        subject: Subject,
        group: &GroupFacts,
        prospects: &mut GroupProspects,
    ) {
        let position = subject.view.position;
        let objects = group.members.iter().map(|id| &subject.ruleset.edition[id]);
        let units = |sum: Euro| sum.0 as f32 * self.units_per_euro;
        prospects.whole_groups += 1.0;
        prospects.prices_of_whole_groups += group.prices;
        if group.levels == 0 {
            prospects.in_whole_groups += group.top_fees;
            return;
        }
        let fees = units(objects.clone().map(|object| position.fee(object)).sum());
        prospects.in_whole_groups += fast_max(group.top_fees - fees, 0.0);

        // A group in which a rule has stopped a fee is taken to be out of use.
        let is_stopped =
            |object: &Object| subject.summary.squares[object.square.index()].amount == 0.0;
        if objects.clone().any(is_stopped) {
            return;
        }
        let mut cash = units(position.cash(subject.seat));
        let mut added = 0.0;
        for level in 0..group.levels {
            let mut cost = 0.0;
            let mut gain = 0.0;
            for object in objects
                .clone()
                .filter(|object| usize::from(position.level(object)) <= level)
            {
                if let Some(next) = object.levels.get(level) {
                    cost += units(next.cost);
                    gain += units(next.fee - object.fee_at(level as u8));
                }
            }
            if cost > cash {
                added += gain * fast_max(cash, 0.0) / fast_max(cost, f32::MIN_POSITIVE);
                break;
            }
            cash -= cost;
            added += gain;
        }
        prospects.within_reach = fast_max(prospects.within_reach, added);
    }

    /// The worst fee that the player may meet, and whether they can outbid the others.
    fn write_rivals(&self, subject: Subject, writer: &mut SparseWriter) {
        let Subject { summary, seat, .. } = subject;
        let position = subject.view.position;
        let cash_of = |seat| fast_max(position.cash(seat).0 as f32 * self.units_per_euro, 0.0);
        let mut worst_fee = 0.0;
        let mut most_cash = 0.0;
        for other in position.still_in().iter() {
            if !summary.teams[seat.index()].contains(other) {
                worst_fee = fast_max(worst_fee, summary.highest_fees[other.index()]);
                most_cash = fast_max(most_cash, cash_of(other));
            }
        }
        let cash = cash_of(seat);
        let cash_lead = softsign(cash - most_cash, 0.2);
        let objects = subject.ruleset.edition.objects.len().max(1);
        let share_free = summary.free_objects.len() as f32 / objects as f32;
        writer.dense([
            2.0 * softsign(worst_fee, cash + 0.05) - 1.0,
            2.0 * softsign(worst_fee, summary.worth[seat.index()] + 0.05),
            signed_log(4.0 * summary.highest_fees[seat.index()]),
            cash_lead,
            2.0 * share_free * cash_lead,
        ]);
    }
}
