//! What `Europoly-v1` adds to the observation: the terms on which the game is played.

use serde_json::Value as Json;

use super::encoder::ObservationEncoder;
use super::entries::{Entries, of_rank, squashed};
use crate::Result;
use crate::internal::edition::TileKind;
use crate::internal::engine::{Hook, HouseRules, Quotes, Ruleset, State};
use crate::internal::nouns::{Euro, Id, Seat, numbered};

impl ObservationEncoder {
    /// The terms as they are printed. The first two blocks are the prices and the fees.
    pub fn terms(&self, ruleset: &Ruleset, out: &mut impl Entries) {
        let edition = &ruleset.edition;
        let objects = &edition.objects;
        let prices = out.next(objects.len(), |id| format!("price.{}", objects[id].name.id));
        for (entry, object) in prices.iter_mut().zip(objects) {
            *entry = self.money(object.price);
        }
        let fees = out.next(objects.len(), |id| format!("fee.{}", objects[id].name.id));
        for (entry, object) in fees.iter_mut().zip(objects) {
            *entry = self.money(object.fee);
        }
        for (square, tile) in numbered(&edition.board) {
            if let TileKind::Toll(fee) = tile.kind
                && !edition.is_blank(square)
            {
                out.put(self.money(fee), || format!("toll.{}", square.index()));
            }
        }
        out.put(self.money(edition.start_bonus), || "start_bonus".into());
        out.put(f32::from(ruleset.rounds.is_some()), || "timed".into());
        for rank in 0..ruleset.players {
            out.put(1.0, || of_rank(rank, "seated"));
        }
        for rule in &ruleset.rules {
            out.put(1.0, || format!("rule.{}", rule.name));
            for (key, value) in &rule.params {
                let number = match *value {
                    Json::Bool(flag) => Some(flag.into()),
                    _ => value.as_f64(),
                };
                if let Some(number) = number {
                    out.put(squashed(number as f32), || {
                        format!("param.{}.{key}", rule.name)
                    });
                }
            }
        }
    }

    /// Puts the prices and fees that are in force for `me` in place of the printed ones.
    #[inline(always)]
    pub fn terms_in_force<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        me: Seat,
        entries: &mut [f32],
    ) -> Result<()> {
        let ruleset = house.ruleset();
        let rules_set_prices = !house.defining(Hook::Price).is_empty();
        let rules_set_fees = !house.defining(Hook::Fee).is_empty();
        if !(self.has_levels || rules_set_prices || rules_set_fees) {
            return Ok(());
        }

        // Sealed answers lie on the agenda, which no rule sees.
        let without_secrets = ruleset
            .has_private_knowledge()
            .then(|| state.as_seen_by(ruleset, Some(me), |_| None));
        let view = without_secrets.as_ref().unwrap_or(state).view();
        let quotes = Quotes::new(house, view);
        let money = |sum: Euro| self.money(sum.max(Euro::ZERO));
        let (prices, fees) = entries.split_at_mut(ruleset.edition.objects.len());
        for (id, object) in ruleset.edition.objects() {
            let fee = if rules_set_fees {
                quotes.fee_shown_to(me, id, view.position.still_in())?
            } else {
                view.position.fee(object)
            };
            prices[id.index()] = money(quotes.price(me, id)?);
            fees[id.index()] = money(fee);
        }
        Ok(())
    }
}
