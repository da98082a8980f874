use std::collections::HashMap;

use super::{CardCounts, CardPlace, RuleDeck, Ruleset};
use crate::internal::chance::Stream;
use crate::internal::edition::Edition;
use crate::internal::nouns::{Id, RuleId, Seat};

fn new_deck(copies: &[u8]) -> (RuleDeck, Vec<i64>) {
    let mut ruleset = Ruleset::new(Edition::load("standard", &[]).unwrap(), 4, None).unwrap();
    let mut counts = CardCounts::default();
    for (kind, &count) in copies.iter().enumerate() {
        counts.set(kind, count);
    }
    let ids = (0..copies.len()).map(|kind| format!("c{kind}")).collect();
    ruleset.add_deck(RuleId::at(0), "deck".into(), ids, counts);
    let mut vars = vec![0; ruleset.slots()];
    ruleset.decks[0].lay_out(&mut vars, Default::default());
    (ruleset.decks.remove(0), vars)
}

fn hand(seat: usize) -> CardPlace {
    CardPlace::Hand(Seat::at(seat))
}

fn places() -> [CardPlace; 6] {
    [
        hand(0),
        hand(1),
        hand(2),
        hand(3),
        CardPlace::Pile,
        CardPlace::Discards,
    ]
}

/// Draws, discards or hands on a card, as the engine would.
fn move_at_random(deck: &RuleDeck, vars: &mut [i64], stream: &mut Stream) {
    let own = hand(stream.below(4));
    let (from, to) = [
        (CardPlace::Pile, own),
        (own, CardPlace::Discards),
        (own, hand(stream.below(4))),
    ][stream.below(3)];
    if from == CardPlace::Pile && deck.size_of(vars, from) == 0 {
        deck.shuffle_discards_in(vars);
    }
    let cards = deck.cards_in(vars, from);
    if from != to
        && let Some(kind) = cards.cards().nth(stream.below(cards.total()))
    {
        assert!(deck.move_card(vars, kind, from, to));
    }
}

#[test]
fn a_fresh_deal_is_whole_and_looks_to_its_viewer_like_the_real_one() {
    let mut differences = 0;
    for seed in 0..40 {
        let stream = &mut Stream::new(seed);
        let copies = Vec::from_iter((0..=stream.below(5)).map(|_| 1 + stream.below(3) as u8));
        let (deck, mut vars) = new_deck(&copies);
        for _ in 0..60 {
            move_at_random(&deck, &mut vars, stream);
            let viewer = [None, Some(Seat::at(0)), Some(Seat::at(3))][stream.below(3)];
            let mut guess = vars.clone();
            deck.redeal(&mut guess, viewer, &mut |count| Some(stream.below(count)));
            for (kind, &total) in copies.iter().enumerate() {
                assert_eq!(
                    places()
                        .map(|place| deck.cards_in(&guess, place).of(kind))
                        .iter()
                        .sum::<u8>(),
                    total
                );
                for place in places() {
                    let known = deck.known_in(&vars, place, viewer).of(kind);
                    assert!(
                        known <= deck.cards_in(&vars, place).of(kind),
                        "a belief is wrong"
                    );
                    assert!(
                        known <= deck.cards_in(&guess, place).of(kind),
                        "a guess forgets"
                    );
                }
            }
            for place in places() {
                assert_eq!(deck.size_of(&guess, place), deck.size_of(&vars, place));
                let is_seen =
                    place == CardPlace::Discards || viewer.map(CardPlace::Hand) == Some(place);
                let is_same = deck.cards_in(&guess, place) == deck.cards_in(&vars, place);
                assert!(is_same || !is_seen);
                differences += u32::from(!is_same);
            }
            // With the unseen cards taken out, nothing tells the guess from the real deal.
            let [real, guessed] = [vars.clone(), guess.clone()]
                .map(|mut vars| (deck.redeal(&mut vars, viewer, &mut |_| None), vars));
            assert_eq!(real, guessed, "seed {seed}");
            // Play can go on from a guess.
            if stream.below(10) == 0 {
                vars = guess;
            }
        }
    }
    assert!(differences > 1000, "{differences}");
}

/// Checks how often seat 0 takes seat 1 to hold each number of copies of the first card.
fn assert_guesses(deck: &RuleDeck, vars: &[i64], probabilities: &[(u8, f64)]) {
    let stream = &mut Stream::new(1);
    let mut shares = HashMap::<u8, f64>::new();
    for _ in 0..5000 {
        let mut guess = vars.to_vec();
        deck.redeal(&mut guess, Some(Seat::at(0)), &mut |count| {
            Some(stream.below(count))
        });
        let copies = deck.cards_in(&guess, hand(1)).of(0);
        *shares.entry(copies).or_default() += 1.0 / 5000.0;
    }
    for (copies, probability) in probabilities {
        assert!((shares[copies] - probability).abs() < 0.025, "{shares:?}");
    }
}

#[test]
fn where_nothing_is_ruled_out_a_deal_is_hypergeometric() {
    let (deck, mut vars) = new_deck(&[3, 2]);
    deck.move_card(&mut vars, 0, CardPlace::Pile, hand(1));
    deck.move_card(&mut vars, 0, CardPlace::Pile, hand(1));
    assert_guesses(&deck, &vars, &[(0, 0.1), (1, 0.6), (2, 0.3)]);
}

#[test]
fn a_card_that_was_handed_over_tells_nothing_of_the_one_beside_it() {
    let (deck, mut vars) = new_deck(&[3, 2]);
    deck.move_card(&mut vars, 0, CardPlace::Pile, hand(1));
    deck.move_card(&mut vars, 0, CardPlace::Pile, hand(0));
    deck.move_card(&mut vars, 0, hand(0), hand(1));
    assert_guesses(&deck, &vars, &[(1, 0.5), (2, 0.5)]);
}
