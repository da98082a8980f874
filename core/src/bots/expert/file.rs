//! An expert, and its file: safetensors, with one entry of metadata that holds JSON.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::fingerprint::Fingerprint;
use super::habits::Habits;
use super::mind::Mind;
use super::network::{Network, Row, WIDTH};
use crate::nouns::{Euro, Id, OptionId};
use crate::output::Output;
use crate::phrase::Phrase;
use crate::text::MIB;
use crate::{Error, Fault, Place, Result, phrase};

const FORMAT: u64 = 1;
/// One key, since the order of several would differ from run to run.
const KEY: &str = "europoly";
const MAX_SIZE: u64 = 16 * MIB;

/// What has been learnt for one rule set.
#[derive(Clone, Debug)]
pub struct Expert {
    pub(crate) mind: Mind,
    pub(crate) fingerprint: Fingerprint,
    /// How much of its training it had, from 0 to 1.
    pub(crate) done: f64,
}

#[derive(Serialize, Deserialize)]
struct About {
    format: u64,
    fingerprint: Fingerprint,
    unit: i64,
    games: u64,
    had_opponents: bool,
    done: f64,
    /// CRC-32 of the tensors' bytes.
    checksum: u32,
}

fn checksum(tensors: [&[u8]; 2]) -> u32 {
    crc32fast::hash(&tensors.concat())
}

/// A small length, and then JSON.
fn begins_as_safetensors(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, 0, 0, 0, 0, 0, b'{', ..])
}

impl Expert {
    /// How many games it has learnt from.
    pub fn games(&self) -> u64 {
        self.mind.games
    }

    /// Writes it whole or not at all, and over nothing but another expert.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.finish(Output::for_expert(path)?)
    }

    /// The same to a file that is already open.
    pub(crate) fn finish(&self, mut output: Output) -> Result<()> {
        output.write(&self.to_bytes()?)?;
        output.finish()
    }

    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_SIZE).read_to_end(&mut bytes));
        read.map_err(|error| Error::io(path, &error))?;
        Self::from_bytes(&bytes, &path.display().to_string())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Mind {
            network,
            habits,
            unit,
            games,
            had_opponents,
        } = &self.mind;
        let weights = Vec::from_iter(
            network
                .0
                .iter()
                .flat_map(|row| row.0.as_flattened())
                .flat_map(|it| it.to_le_bytes()),
        );
        let answers = Vec::from_iter(habits.0.iter().flat_map(|it| it.to_le_bytes()));
        let about = json!(About {
            format: FORMAT,
            fingerprint: self.fingerprint.clone(),
            unit: unit.0,
            games: *games,
            had_opponents: *had_opponents,
            done: self.done,
            checksum: checksum([&weights, &answers]),
        });
        let write = || {
            let weights = TensorView::new(Dtype::F32, vec![network.rows(), 2, WIDTH], &weights)?;
            let habits = TensorView::new(
                Dtype::F32,
                vec![habits.0.len() / OptionId::LIMIT, OptionId::LIMIT],
                &answers,
            )?;
            safetensors::serialize(
                [("weights", weights), ("habits", habits)],
                Some([(KEY.into(), about.to_string())].into()),
            )
        };
        write().map_err(|error| Error::new(Fault::File, error))
    }

    /// Its file in Base64, as saved games and pickles carry it.
    pub(crate) fn to_text(&self) -> String {
        BASE64.encode(self.to_bytes().unwrap_or_default())
    }

    pub(crate) fn from_text(text: &str, file: &str) -> Result<Self> {
        Self::from_bytes(&BASE64.decode(text).unwrap_or_else(|_| text.into()), file)
    }

    /// `file` names it in errors.
    pub fn from_bytes(bytes: &[u8], file: &str) -> Result<Self> {
        Self::read(bytes).map_err(|why| Place::new(file, None).error(Fault::File, why))
    }

    fn read(bytes: &[u8]) -> Result<Self, Phrase> {
        let foreign = || phrase!("this is not an expert of Europoly");
        let damaged = || phrase!("the expert is damaged");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| match error {
            _ if bytes.is_empty() => phrase!("the file is empty"),
            _ if !begins_as_safetensors(bytes) => foreign(),
            SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => {
                phrase!("the expert is cut short or damaged")
            }
            _ => damaged(),
        })?;
        let about = header
            .metadata()
            .as_ref()
            .and_then(|all| all.get(KEY))
            .ok_or_else(foreign)?;
        let about: Json = serde_json::from_str(about).map_err(|_| damaged())?;
        if let Some(format) = about["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(phrase!(
                "the expert is in format {}, which is newer than {}; upgrade Europoly",
                format,
                FORMAT
            ));
        }
        let about = About::deserialize(about).ok();
        let tensors = SafeTensors::deserialize(bytes).ok();
        let tensor = |name| {
            Some(
                tensors
                    .as_ref()?
                    .tensor(name)
                    .ok()
                    .filter(|it| it.dtype() == Dtype::F32)?
                    .data(),
            )
        };
        let (Some(about), Some(weights), Some(habits)) =
            (about, tensor("weights"), tensor("habits"))
        else {
            return Err(damaged());
        };
        let numbers = |bytes: &[u8]| {
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)))
        };
        let is_sound = checksum([weights, habits]) == about.checksum
            && about.unit > 0
            && (0.0..=1.0).contains(&about.done);
        let weights = numbers(weights);
        let habits = numbers(habits);
        if !is_sound
            || !weights
                .iter()
                .chain(&habits)
                .all(|number| number.is_finite())
        {
            return Err(damaged());
        }
        let network = Network(
            weights
                .as_chunks::<WIDTH>()
                .0
                .as_chunks()
                .0
                .iter()
                .map(|&row| Row(row))
                .collect(),
        );
        let About {
            fingerprint,
            unit,
            games,
            had_opponents,
            done,
            ..
        } = about;
        Ok(Self {
            mind: Mind {
                network,
                habits: Habits(habits),
                unit: Euro(unit),
                games,
                had_opponents,
            },
            fingerprint,
            done,
        })
    }
}
