//! Coefficients as strings of bits, the lowest first. FIPS 203 and FIPS 204 pack them alike.

use super::ring::N;

/// Appends `width` bits of each value.
pub fn pack(bytes: &mut Vec<u8>, values: &[u32; N], width: usize) {
    let (mut pending, mut count) = (0u64, 0);
    for &value in values {
        pending |= u64::from(value) << count;
        count += width;
        while count >= 8 {
            bytes.push(pending as u8);
            pending >>= 8;
            count -= 8;
        }
    }
}

/// The values of each polynomial in `bytes`, which holds a whole number of them.
pub fn unpack(bytes: &[u8], width: usize) -> impl Iterator<Item = [u32; N]> {
    bytes.chunks_exact(N / 8 * width).map(move |packed| unpack_one(packed, width))
}

fn unpack_one(bytes: &[u8], width: usize) -> [u32; N] {
    let mut values = [0; N];
    let (mut pending, mut count, mut next) = (0u64, 0, 0);
    for value in &mut values {
        while count < width {
            pending |= u64::from(bytes[next]) << count;
            next += 1;
            count += 8;
        }
        *value = pending as u32 & ((1 << width) - 1);
        pending >>= width;
        count -= width;
    }
    values
}

/// Replaces one of the values that `bytes` holds.
pub fn overwrite(bytes: &mut [u8], width: usize, position: usize, value: u32) {
    for bit in 0..width {
        let place = position * width + bit;
        bytes[place / 8] &= !(1 << (place % 8));
        bytes[place / 8] |= ((value >> bit & 1) as u8) << (place % 8);
    }
}
