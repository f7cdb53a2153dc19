//! One of several machines. Each searches everything, from a seed of its own, so they needn't talk.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MOST: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From one.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MOST
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| shard.is_valid())
            .ok_or_else(|| format!("write K/N, such as 1/4, with K from 1 to N and N at most {MOST}"))
    }
}
