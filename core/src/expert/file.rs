//! An expert's file: safetensors with two tensors, and one entry of metadata that holds JSON.
//!
//! Format 2 has more features than format 1, a hidden layer of any width, and a verdict.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::model::{ExpertFormat, Model};
use super::weights::{MAX_BANKS, WIDTH, Weights};
use super::{Assessment, Expert};
use crate::internal::eval::OpponentModel;
use crate::internal::lua::Fingerprint;
use crate::internal::nouns::{Euro, Id, OptionId};
use crate::internal::output::{EXPERT_KEY, Output};
use crate::internal::phrase::Phrase;
use crate::internal::text::MIB;
use crate::{Error, Fault, Place, Result, phrase};

const FORMAT: u64 = ExpertFormat::Second as u64;
const MAX_SIZE: u64 = 16 * MIB;
const WEIGHTS_TENSOR: &str = "weights";
const OPPONENT_MODEL_TENSOR: &str = "habits";

#[derive(Clone, Serialize, Deserialize)]
struct Metadata {
    format: u64,
    fingerprint: Fingerprint,
    unit: i64,
    games: u64,
    had_opponents: bool,
    #[serde(rename = "done")]
    progress: f64,
    /// CRC-32 of the two tensors' bytes.
    checksum: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    verdict: Option<Assessment>,
    /// See [`Metadata::own_checksum`]. The earliest files of format 1 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    header_checksum: Option<u32>,
}

impl Metadata {
    /// CRC-32 of the compact JSON of all the other fields.
    fn own_checksum(&self) -> u32 {
        let others = Self {
            header_checksum: None,
            ..self.clone()
        };
        crc32fast::hash(json!(others).to_string().as_bytes())
    }

    fn is_sound(&self) -> bool {
        self.header_checksum
            .is_none_or(|stated| stated == self.own_checksum())
            && self.fingerprint.has_unit(self.unit)
            && (0.0..=1.0).contains(&self.progress)
    }
}

impl Expert {
    /// Writes it whole or not at all, and over nothing but another expert.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.write_to(Output::for_expert(path)?)
    }

    pub(crate) fn write_to(&self, mut output: Output) -> Result<()> {
        output.write(&self.to_bytes()?)?;
        output.finish()
    }

    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SIZE).read_to_end(&mut bytes))
            .map_err(|error| Error::io(path, &error))?;
        Self::from_bytes(&bytes, &path.display().to_string())
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serialize(self).map_err(|error| Error::new(Fault::File, error))
    }

    /// Reads the contents of a file. `file` names it in errors.
    pub fn from_bytes(bytes: &[u8], file: &str) -> Result<Self> {
        let expert = read_metadata(bytes)
            .and_then(|metadata| deserialize(bytes, metadata).ok_or_else(damaged));
        expert.map_err(|why| Place::new(file, None).error(Fault::File, why))
    }

    /// Its file in Base64, as saved games and pickles carry it.
    pub(crate) fn to_base64(&self) -> String {
        BASE64.encode(self.to_bytes().unwrap_or_default())
    }

    pub(crate) fn from_base64(text: &str, file: &str) -> Result<Self> {
        // Text that is not Base64 is passed on as it is, and is then refused as no expert.
        let bytes = BASE64.decode(text).unwrap_or_else(|_| text.into());
        Self::from_bytes(&bytes, file)
    }
}

fn serialize(expert: &Expert) -> Result<Vec<u8>, SafeTensorError> {
    let model = &expert.model;
    let weights = &model.weights;
    let counts = &model.opponent_model.counts;
    let weight_bytes =
        to_le_bytes(file_order(weights).flat_map(|(row, half)| &weights.rows[row].0[half]));
    let count_bytes = to_le_bytes(counts.iter());
    let mut metadata = Metadata {
        format: model.format as u64,
        fingerprint: expert.fingerprint.clone(),
        unit: model.unit.0,
        games: model.games,
        had_opponents: model.had_opponents,
        progress: expert.progress,
        checksum: checksum(&weight_bytes, &count_bytes),
        verdict: expert.assessment.clone(),
        header_checksum: None,
    };
    if expert.has_header_checksum {
        metadata.header_checksum = Some(metadata.own_checksum());
    }

    let weights_shape = vec![weights.features, 2, weights.banks() * WIDTH];
    let counts_shape = vec![counts.len() / OptionId::LIMIT, OptionId::LIMIT];
    let tensors = [
        (
            WEIGHTS_TENSOR,
            TensorView::new(Dtype::F32, weights_shape, &weight_bytes)?,
        ),
        (
            OPPONENT_MODEL_TENSOR,
            TensorView::new(Dtype::F32, counts_shape, &count_bytes)?,
        ),
    ];
    safetensors::serialize(
        tensors,
        Some([(EXPERT_KEY.into(), json!(metadata).to_string())].into()),
    )
}

fn read_metadata(bytes: &[u8]) -> Result<Metadata, Phrase> {
    let not_an_expert = || phrase!("this is not an expert of Europoly");
    if bytes.is_empty() {
        return Err(phrase!("the file is empty"));
    }
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| match error {
        _ if !begins_as_safetensors(bytes) => not_an_expert(),
        SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => {
            phrase!("the expert is cut short or damaged")
        }
        _ => damaged(),
    })?;
    let text = header
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(EXPERT_KEY));
    let json: Json =
        serde_json::from_str(text.ok_or_else(not_an_expert)?).map_err(|_| damaged())?;
    if let Some(format) = json["format"].as_u64()
        && format > FORMAT
    {
        return Err(phrase!(
            "the expert is in format {}, which is newer than {}; upgrade Europoly",
            format,
            FORMAT
        ));
    }
    Metadata::deserialize(json).map_err(|_| damaged())
}

/// Returns `None` if the file is damaged.
fn deserialize(bytes: &[u8], metadata: Metadata) -> Option<Expert> {
    let tensors = SafeTensors::deserialize(bytes).ok()?;
    let bytes_of = |name| {
        let tensor = tensors.tensor(name).ok()?;
        (tensor.dtype() == Dtype::F32).then(|| tensor.data())
    };
    let weight_bytes = bytes_of(WEIGHTS_TENSOR)?;
    let count_bytes = bytes_of(OPPONENT_MODEL_TENSOR)?;
    let weights = from_le_bytes(weight_bytes);
    let counts = from_le_bytes(count_bytes);

    let is_sound = checksum(weight_bytes, count_bytes) == metadata.checksum
        && metadata.is_sound()
        && weights
            .iter()
            .chain(&counts)
            .all(|number| number.is_finite());
    if !is_sound {
        return None;
    }

    let format = if metadata.format == FORMAT {
        ExpertFormat::Second
    } else {
        ExpertFormat::First
    };
    let model = Model {
        format,
        weights: weights_from(
            &weights,
            tensors.tensor(WEIGHTS_TENSOR).ok()?.shape(),
            format,
        )?,
        opponent_model: OpponentModel { counts },
        unit: Euro(metadata.unit),
        games: metadata.games,
        had_opponents: metadata.had_opponents,
    };
    Some(Expert {
        model,
        fingerprint: metadata.fingerprint,
        progress: metadata.progress,
        has_header_checksum: metadata.header_checksum.is_some(),
        assessment: metadata.verdict,
    })
}

/// The index of each row and the half of it, as the file has them: by feature, by half, by bank.
fn file_order(weights: &Weights) -> impl Iterator<Item = (usize, usize)> + use<> {
    let features = weights.features;
    let banks = weights.banks();
    let halves = (0..features).flat_map(|feature| [(feature, 0), (feature, 1)]);
    halves.flat_map(move |(feature, half)| {
        (0..banks).map(move |bank| (bank * features + feature, half))
    })
}

/// Returns `None` unless a network of this format can have this shape.
fn weights_from(numbers: &[f32], shape: &[usize], format: ExpertFormat) -> Option<Weights> {
    let banks = match (format, shape) {
        (ExpertFormat::First, _) => 1,
        (ExpertFormat::Second, &[_, 2, width]) if width.is_multiple_of(WIDTH) => width / WIDTH,
        _ => return None,
    };
    let (layers, _) = numbers.as_chunks::<WIDTH>();
    if !(1..=MAX_BANKS).contains(&banks) || layers.len() < 2 * banks {
        return None;
    }
    let mut weights = Weights::zeros(layers.len() / (2 * banks), banks);
    for ((row, half), layer) in file_order(&weights).zip(layers) {
        weights.rows[row].0[half] = *layer;
    }
    Some(weights)
}

fn damaged() -> Phrase {
    phrase!("the expert is damaged")
}

/// A safetensors file begins with the length of its header in eight bytes, and then with JSON.
fn begins_as_safetensors(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, 0, 0, 0, 0, 0, b'{', ..])
}

fn checksum(weight_bytes: &[u8], count_bytes: &[u8]) -> u32 {
    crc32fast::hash(&[weight_bytes, count_bytes].concat())
}

fn to_le_bytes<'a>(numbers: impl Iterator<Item = &'a f32>) -> Vec<u8> {
    numbers.flat_map(|number| number.to_le_bytes()).collect()
}

fn from_le_bytes(bytes: &[u8]) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().copied().map(f32::from_le_bytes).collect()
}
