//! The lanes' ledgers as the arrays of `info`.

use europoly_core::internal::gym::{EpisodeEnding, Ledger};
use europoly_core::internal::nouns::{Id, Seat, Set};
use numpy::{PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The sizes of the arrays' last axes.
#[derive(Clone, Copy)]
pub struct TableSize {
    pub seats: usize,
    pub objects: usize,
}

/// An array of `shape`. Its last axis has a flag for each id, and its rows are the `sets`.
pub fn flags<'py, I: Id>(
    py: Python<'py>,
    shape: &[usize],
    sets: impl IntoIterator<Item = Set<I>>,
) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
    let width = shape.last().copied().unwrap_or(0);
    let mut flags = vec![false; shape.iter().product()];
    for (row, set) in sets.into_iter().enumerate() {
        for id in set.iter() {
            flags[row * width + id.index()] = true;
        }
    }
    PyArray1::from_vec(py, flags).reshape(shape)
}

/// Adds one lane's ledger, for its first learner, to the `info` of a single environment.
pub fn add_to_info(info: &Bound<PyDict>, ledger: &Ledger, size: TableSize) -> PyResult<()> {
    let py = info.py();
    let seat = ledger.first_seat;
    let objects = |set| flags(py, &[size.objects], [set]);
    info.set_item(intern!(py, "paid"), ledger.paid(seat).0)?;
    info.set_item(intern!(py, "got"), ledger.got(seat).0)?;
    info.set_item(intern!(py, "bought"), objects(ledger.bought(seat))?)?;
    info.set_item(intern!(py, "lost"), objects(ledger.lost(seat))?)?;
    let ending = ledger.ending.map_or("", EpisodeEnding::name);
    info.set_item(intern!(py, "ending"), ending)?;
    let winners = flags(py, &[size.seats], [ledger.winners])?;
    info.set_item(intern!(py, "winners"), winners)
}

/// A row for each lane: of its first learner, or with `by_seat` of every seat. An ending is its
/// place in [`ending_names`].
pub fn arrays<'py>(
    py: Python<'py>,
    ledgers: &[&Ledger],
    size: TableSize,
    by_seat: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let mut entries: Vec<(&Ledger, Seat)> = Vec::with_capacity(ledgers.len());
    let mut shape = vec![ledgers.len()];
    if by_seat {
        for &ledger in ledgers {
            entries.extend((0..size.seats).map(|seat| (ledger, Seat::at(seat))));
        }
        shape.push(size.seats);
    } else {
        entries.extend(ledgers.iter().map(|&ledger| (ledger, ledger.first_seat)));
    }
    let shape_of_objects = [&shape[..], &[size.objects]].concat();

    let paid = entries.iter().map(|(ledger, seat)| ledger.paid(*seat).0);
    let got = entries.iter().map(|(ledger, seat)| ledger.got(*seat).0);
    let bought = entries.iter().map(|(ledger, seat)| ledger.bought(*seat));
    let lost = entries.iter().map(|(ledger, seat)| ledger.lost(*seat));
    let endings = ledgers.iter().map(|ledger| ending_number(ledger.ending));
    let winners = ledgers.iter().map(|ledger| ledger.winners);

    let arrays = PyDict::new(py);
    arrays.set_item("paid", PyArray1::from_iter(py, paid).reshape(&*shape)?)?;
    arrays.set_item("got", PyArray1::from_iter(py, got).reshape(&*shape)?)?;
    arrays.set_item("bought", flags(py, &shape_of_objects, bought)?)?;
    arrays.set_item("lost", flags(py, &shape_of_objects, lost)?)?;
    arrays.set_item("ending", PyArray1::from_iter(py, endings))?;
    arrays.set_item("winners", flags(py, &[ledgers.len(), size.seats], winners)?)?;
    Ok(arrays)
}

/// The first name is that of no ending.
#[pyfunction]
pub fn ending_names() -> Vec<&'static str> {
    let names = EpisodeEnding::all().map(EpisodeEnding::name);
    [""].into_iter().chain(names).collect()
}

fn ending_number(ending: Option<EpisodeEnding>) -> i64 {
    let Some(ending) = ending else {
        return 0;
    };
    let earlier = EpisodeEnding::all().take_while(|&other| other != ending);
    1 + earlier.count() as i64
}
