//! The encodings of points. Each is big-endian coordinates under up to three flag bits, or the reverse of that.

use dissent_curves::Point;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Zcash's, which is the usual one for BLS12-381.
    Compressed,
    Uncompressed,
    /// EIP-196 and EIP-197: no flags, and all zeros for the identity.
    Ethereum,
    /// arkworks' compressed one for BN254, which is little-endian.
    Arkworks,
}

/// An encoding taken apart. Its flags needn't make sense.
#[derive(Clone)]
pub struct Parts {
    pub is_compressed: bool,
    pub is_infinity: bool,
    pub has_larger_y: bool,
    /// x, and then y if the form has it.
    pub coordinates: Vec<u8>,
}

impl Form {
    pub fn has_y(self) -> bool {
        matches!(self, Form::Uncompressed | Form::Ethereum)
    }

    pub fn length<P: Point>(self) -> usize {
        if self.has_y() { 2 * P::WIDTH } else { P::WIDTH }
    }

    /// The bits that say "compressed", "infinity" and "the larger y", or zero for a flag that the form lacks.
    fn masks(self) -> [u8; 3] {
        match self {
            Form::Compressed | Form::Uncompressed => [0x80, 0x40, 0x20],
            Form::Ethereum => [0; 3],
            Form::Arkworks => [0, 0x40, 0x80],
        }
    }

    /// All the bits of the first coordinate that flags take up.
    pub fn flag_bits(self) -> u8 {
        self.masks().iter().sum()
    }

    pub fn encode<P: Point>(self, point: P) -> Vec<u8> {
        self.join(self.parts(point))
    }

    pub fn parts<P: Point>(self, point: P) -> Parts {
        let mut coordinates = point.coordinates().unwrap_or_default().concat();
        coordinates.resize(self.length::<P>(), 0);
        let is_infinity = point == P::identity();
        let has_larger_y = !self.has_y() && !is_infinity && point.has_larger_y();
        Parts { is_compressed: self == Form::Compressed, is_infinity, has_larger_y, coordinates }
    }

    pub fn join(self, parts: Parts) -> Vec<u8> {
        let (flags, mut bytes) =
            ([parts.is_compressed, parts.is_infinity, parts.has_larger_y], parts.coordinates);
        bytes[0] |= self.masks().iter().zip(flags).map(|(mask, is_set)| mask * u8::from(is_set)).sum::<u8>();
        if self == Form::Arkworks {
            bytes.reverse();
        }
        bytes
    }

    /// `bytes` isn't empty.
    pub fn split(self, bytes: &[u8]) -> Parts {
        let mut coordinates = bytes.to_vec();
        if self == Form::Arkworks {
            coordinates.reverse();
        }
        let [is_compressed, is_flagged, has_larger_y] = self.masks().map(|mask| coordinates[0] & mask != 0);
        coordinates[0] &= !self.flag_bits();
        let is_infinity = is_flagged || (self == Form::Ethereum && bytes.iter().all(|&byte| byte == 0));
        Parts { is_compressed, is_infinity, has_larger_y, coordinates }
    }
}
