//! What `Europoly-v1` adds to the observation: the terms on which the game is played.

use serde_json::Value as Json;

use super::encoder::ObservationEncoder;
use super::entries::{Entries, of_rank, squashed};
use crate::Result;
use crate::edition::TileKind;
use crate::engine::{Hook, HouseRules, Ruleset, State};
use crate::nouns::{Euro, Id, Seat, numbered};

impl ObservationEncoder {
    /// The terms as they are printed. The first two blocks are the prices and the fees.
    pub fn terms(&self, ruleset: &Ruleset, out: &mut impl Entries) {
        let edition = &ruleset.edition;
        let objects = &ruleset.edition.objects;
        let prices = out.next(objects.len(), |id| format!("price.{}", objects[id].name.id));
        prices
            .iter_mut()
            .zip(objects)
            .for_each(|(entry, object)| *entry = self.money(object.price));
        let fees = out.next(objects.len(), |id| format!("fee.{}", objects[id].name.id));
        fees.iter_mut()
            .zip(objects)
            .for_each(|(entry, object)| *entry = self.money(object.fee));
        for (square, tile) in numbered(&edition.board) {
            if let (TileKind::Toll(fee), false) = (tile.kind, edition.is_blank(square)) {
                out.put(self.money(fee), || format!("toll.{}", square.index()));
            }
        }
        out.put(self.money(edition.start_bonus), || "start_bonus".into());
        out.put(f32::from(ruleset.rounds.is_some()), || "timed".into());
        (0..ruleset.players).for_each(|rank| out.put(1.0, || of_rank(rank, "seated")));
        for rule in &ruleset.rules {
            out.put(1.0, || format!("rule.{}", rule.name));
            for (key, value) in &rule.params {
                let number = if let Json::Bool(flag) = *value {
                    Some(flag.into())
                } else {
                    value.as_f64()
                };
                number.inspect(|&it| {
                    out.put(squashed(it as f32), || format!("param.{}.{key}", rule.name))
                });
            }
        }
    }

    /// Puts the prices and fees that are in force for `me` in place of the printed ones.
    #[inline(always)]
    pub fn terms_in_force<H: HouseRules>(
        &self,
        (house, state): (&H, &State<H::Storage>),
        me: Seat,
        entries: &mut [f32],
    ) -> Result<()> {
        let ruleset = house.ruleset();
        let is_set_by = |hook| !house.defining(hook).is_empty();
        let (prices, fees) = entries.split_at_mut(ruleset.edition.objects.len());
        if !(self.has_levels || is_set_by(Hook::Price) || is_set_by(Hook::Fee)) {
            return Ok(());
        }
        let known =
            (H::ANY && ruleset.hides()).then(|| state.as_seen_by(ruleset, Some(me), |_| None));
        let view = known.as_ref().unwrap_or(state).view();
        let money = |sum: Euro| self.money(sum.max(Euro::ZERO));
        for (id, object) in ruleset.edition.objects() {
            let fee = if is_set_by(Hook::Fee) {
                view.fee_in_force(house, me, id)?
            } else {
                view.position.fee(object)
            };
            prices[id.index()] = money(view.price_in_force(house, me, id)?);
            fees[id.index()] = money(fee);
        }
        Ok(())
    }
}
