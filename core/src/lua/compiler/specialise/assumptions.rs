//! What a pass takes for granted about loops and tables. Each assumption only ever widens, so the
//! passes come to an end, and the code of the last one is right.
//!
//! A site is a hash. If two collide, they share one wider assumption, which is still sound.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Constant, TypeSet};

/// After this many passes in which a `..` has given more strings, its strings are joined in the call.
const MAX_GROWTH: usize = 3;

/// What all the tables of one allocation site may hold. Sites whose tables meet are unified, as in
/// Steensgaard's analysis.
#[derive(Clone, Default)]
pub struct TableShape<'a> {
    /// The keys that are not numbers.
    pub fields: Vec<(Constant<'a>, TypeSet<'a>)>,
    /// It has nil only if there may be holes.
    pub items: TypeSet<'a>,
}

impl<'a> TableShape<'a> {
    /// The index and the type of a field.
    pub fn field(&self, key: Constant<'a>) -> Option<(usize, TypeSet<'a>)> {
        let index = self.fields.iter().position(|&(known, _)| known == key)?;
        Some((index, self.fields[index].1))
    }

    pub fn has_items(&self) -> bool {
        self.items.kinds() > 0
    }
}

pub struct Assumptions<'a> {
    arena: &'a Bump,
    /// By a loop's site and a place in the stack: the values that come round there.
    carried: FxHashMap<(u64, usize), TypeSet<'a>>,
    /// The loops that have proved too long to unroll.
    rolled: FxHashSet<u64>,
    /// By the site of a `..`: how many strings it gives, and how often that number has grown.
    joins: FxHashMap<u64, (usize, usize)>,
    shape_of_site: FxHashMap<u64, usize>,
    pub shapes: Vec<TableShape<'a>>,
    /// A union-find forest over the shapes.
    parents: Vec<usize>,
    /// Whether the function is too large with its loops unrolled.
    pub is_frugal: bool,
    has_changed: bool,
}

impl<'a> Assumptions<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            arena,
            carried: FxHashMap::default(),
            rolled: FxHashSet::default(),
            joins: FxHashMap::default(),
            shape_of_site: FxHashMap::default(),
            shapes: Vec::new(),
            parents: Vec::new(),
            is_frugal: false,
            has_changed: false,
        }
    }

    /// Whether any has changed since this was last asked.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// Returns false if it was frugal already.
    pub fn become_frugal(&mut self) -> bool {
        self.has_changed = true;
        !std::mem::replace(&mut self.is_frugal, true)
    }

    pub fn is_rolled(&self, site: u64) -> bool {
        self.rolled.contains(&site)
    }

    pub fn roll(&mut self, site: u64) {
        self.has_changed |= self.rolled.insert(site);
    }

    pub fn carried(&self, site: u64, slot: usize) -> Option<TypeSet<'a>> {
        self.carried.get(&(site, slot)).copied()
    }

    /// The type of a parameter for a loop's head, which is `entry` the first time round.
    pub fn enter_loop(&mut self, site: u64, slot: usize, entry: TypeSet<'a>) -> TypeSet<'a> {
        let both = self.union(self.carried(site, slot).unwrap_or_default(), entry);
        self.carried.insert((site, slot), both);
        both
    }

    /// Returns whether `assumed`, for which the loop's code was made, covers `found`.
    pub fn come_round(
        &mut self,
        site: u64,
        slot: usize,
        assumed: TypeSet<'a>,
        found: TypeSet<'a>,
    ) -> bool {
        let (both, has_widened) = self.widened(assumed, found);
        self.enter_loop(site, slot, both);
        !has_widened
    }

    /// Whether a `..` that gives this many strings may be worked out for each. In a loop it could
    /// give more in every pass.
    pub fn may_fold_join(&mut self, site: u64, strings: usize) -> bool {
        let (most, growth) = self.joins.entry(site).or_default();
        if strings > *most {
            *most = strings;
            *growth += 1;
        }
        *growth <= MAX_GROWTH
    }

    pub fn shape_at(&mut self, site: u64) -> usize {
        let shape = *self.shape_of_site.entry(site).or_insert_with(|| {
            self.parents.push(self.shapes.len());
            self.shapes.push(TableShape::default());
            self.shapes.len() - 1
        });
        self.root(shape)
    }

    pub fn root(&self, mut shape: usize) -> usize {
        while self.parents[shape] != shape {
            shape = self.parents[shape];
        }
        shape
    }

    pub fn shape(&self, shape: usize) -> &TableShape<'a> {
        &self.shapes[self.root(shape)]
    }

    pub fn widen_items(&mut self, shape: usize, found: TypeSet<'a>) {
        // A union may unify this very shape with another, so it is repeated until it holds.
        while let (both, true) = self.widened(self.shape(shape).items, found) {
            let root = self.root(shape);
            self.shapes[root].items = self.plain_union(self.shapes[root].items, both);
        }
    }

    /// Returns the field's index. Any field may be nil, as it is in a new table.
    pub fn widen_field(&mut self, shape: usize, key: Constant<'a>, found: TypeSet<'a>) -> usize {
        loop {
            let root = self.root(shape);
            let Some((index, assumed)) = self.shapes[root].field(key) else {
                self.shapes[root].fields.push((key, TypeSet::NIL));
                self.has_changed = true;
                continue;
            };
            let (both, has_widened) = self.widened(assumed, found);
            if self.root(shape) != root {
                continue;
            }
            if !has_widened {
                return index;
            }
            self.shapes[root].fields[index].1 =
                self.plain_union(self.shapes[root].fields[index].1, both);
        }
    }

    /// The union, and whether it is wider than `assumed`, which then counts as a change.
    fn widened(&mut self, assumed: TypeSet<'a>, found: TypeSet<'a>) -> (TypeSet<'a>, bool) {
        let both = self.union(assumed, found);
        let has_widened = both.constants.len() > assumed.constants.len()
            || both.numbers != assumed.numbers
            || both.shape.is_some() != assumed.shape.is_some()
            || both.has_text != assumed.has_text
            || both.is_lost != assumed.is_lost;
        self.has_changed |= has_widened;
        (both, has_widened)
    }

    pub fn union(&mut self, a: TypeSet<'a>, b: TypeSet<'a>) -> TypeSet<'a> {
        if let (Some(one), Some(other)) = (a.shape, b.shape) {
            self.unify(one, other);
        }
        self.plain_union(a, b)
    }

    /// The union of two types whose shapes are unified already.
    fn plain_union(&self, a: TypeSet<'a>, b: TypeSet<'a>) -> TypeSet<'a> {
        let is_new = |constant: &&Constant<'a>| a.constants.binary_search(constant).is_err();
        let mut added = Vec::from_iter(b.constants.iter().filter(is_new).copied());
        let mut constants = a.constants;
        if !added.is_empty() {
            added.extend(constants);
            added.sort_unstable();
            constants = self.arena.alloc_slice_copy(&added);
        }
        TypeSet {
            constants,
            numbers: a.numbers.max(b.numbers),
            shape: a.shape.or(b.shape).map(|shape| self.root(shape)),
            has_text: a.has_text || b.has_text,
            is_lost: a.is_lost || b.is_lost,
        }
    }

    fn unify(&mut self, one: usize, other: usize) {
        let kept = self.root(one);
        let merged = self.root(other);
        if kept == merged {
            return;
        }
        self.has_changed = true;
        self.parents[merged] = kept;
        let TableShape { fields, items } = std::mem::take(&mut self.shapes[merged]);
        self.widen_items(kept, items);
        for (key, found) in fields {
            self.widen_field(kept, key, found);
        }
    }
}
