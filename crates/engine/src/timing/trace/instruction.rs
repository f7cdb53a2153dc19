//! The little that a trace needs to know of an instruction. The encodings are those of the ARMv6-M and
//! A64 reference manuals, and of RISC-V's unprivileged specification.

use dissent_subjects::Architecture;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    /// In bytes.
    pub length: u32,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// A jump that leaves a return address.
    Call,
    /// Any other jump or branch.
    Jump,
    /// A load or a store, whose address comes from these.
    Access(Operand, Option<Operand>),
    Divide(Operand, Operand),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub register: u8,
    /// Only its lower 32 bits are read.
    pub is_narrow: bool,
}

/// `word` is the next four bytes, little-endian.
pub fn decode(architecture: Architecture, word: u32) -> Instruction {
    match architecture {
        Architecture::Thumb if bits(word, 11, 5) >= 0b11101 => {
            let is_call = word & 0xd000_f800 == 0xd000_f000;
            Instruction { length: 4, effect: if is_call { Effect::Call } else { Effect::Other } }
        }
        Architecture::Thumb => Instruction { length: 2, effect: thumb(word & 0xffff) },
        Architecture::Riscv32 if word & 3 != 3 => {
            Instruction { length: 2, effect: compressed_riscv(word & 0xffff) }
        }
        Architecture::Riscv32 => Instruction { length: 4, effect: riscv(word) },
        Architecture::Aarch64 => Instruction { length: 4, effect: aarch64(word) },
        Architecture::Wasm32 => unreachable!("WebAssembly is never traced"),
    }
}

fn thumb(half: u32) -> Effect {
    let register = |lowest| whole(bits(half, lowest, 3));
    let writes_counter = half & 0xfd87 == 0x4487;
    match half >> 8 {
        0x47 if half & 0x80 != 0 => Effect::Call,
        // `bx`, a `pop` of the program counter, and branches.
        0x47 | 0xbd | 0xd0..=0xdd | 0xe0..=0xe7 => Effect::Jump,
        _ if writes_counter => Effect::Jump,
        0x50..=0x5f => Effect::Access(register(3), Some(register(6))),
        0x60..=0x8f => Effect::Access(register(3), None),
        // `stm` and `ldm`.
        0xc0..=0xcf => Effect::Access(register(8), None),
        _ => Effect::Other,
    }
}

fn riscv(word: u32) -> Effect {
    let (first, second) = (whole(bits(word, 15, 5)), whole(bits(word, 20, 5)));
    match bits(word, 0, 7) {
        0x6f | 0x67 if bits(word, 7, 5) != 0 => Effect::Call,
        0x6f | 0x67 | 0x63 => Effect::Jump,
        // Loads, stores and atomic operations.
        0x03 | 0x23 | 0x2f => Effect::Access(first, None),
        0x33 if bits(word, 25, 7) == 1 && bits(word, 12, 3) >= 4 => Effect::Divide(first, second),
        _ => Effect::Other,
    }
}

fn compressed_riscv(half: u32) -> Effect {
    let is_jump_to_register = bits(half, 2, 5) == 0 && bits(half, 7, 5) != 0;
    match (bits(half, 0, 2), bits(half, 13, 3)) {
        (0, 0b010 | 0b110) => Effect::Access(whole(8 + bits(half, 7, 3)), None),
        (1, 0b001) => Effect::Call,
        (1, 0b101..=0b111) => Effect::Jump,
        (2, 0b100) if is_jump_to_register && bits(half, 12, 1) == 1 => Effect::Call,
        (2, 0b100) if is_jump_to_register => Effect::Jump,
        _ => Effect::Other,
    }
}

fn aarch64(word: u32) -> Effect {
    let is = |mask: u32, value: u32| word & mask == value;
    let (base, index) = (bits(word, 5, 5), bits(word, 16, 5));
    let sized = |register: u32, wide_bit| Operand {
        register: register as u8,
        is_narrow: bits(word, wide_bit, 1) == 0,
    };
    let is_literal_load = is(0x3b00_0000, 0x1800_0000);
    let is_vector_access = is(0x9e00_0000, 0x8400_0000);
    if is(0xfc00_0000, 0x9400_0000) || is(0xfe60_0000, 0xd620_0000) {
        Effect::Call
    } else if is(0x1c00_0000, 0x1400_0000) && !is(0xfe00_0000, 0xd400_0000) {
        // The same group holds exceptions and system instructions.
        Effect::Jump
    } else if is(0x3b20_0c00, 0x3820_0800) {
        Effect::Access(whole(base), Some(sized(index, 13)))
    } else if (is(0x0a00_0000, 0x0800_0000) && !is_literal_load) || is_vector_access {
        Effect::Access(whole(base), None)
    } else if is(0x7fe0_f800, 0x1ac0_0800) {
        Effect::Divide(sized(base, 31), sized(index, 31))
    } else {
        Effect::Other
    }
}

fn whole(register: u32) -> Operand {
    Operand { register: register as u8, is_narrow: false }
}

fn bits(word: u32, lowest: u32, count: u32) -> u32 {
    (word >> lowest) & ((1 << count) - 1)
}

#[cfg(test)]
mod tests {
    use super::Effect::{Access, Call, Divide, Jump, Other};
    use super::*;

    fn check(architecture: Architecture, table: &[(&str, u32, u32, Effect)]) {
        for &(text, word, length, effect) in table {
            assert_eq!(decode(architecture, word), Instruction { length, effect }, "{text}");
        }
    }

    // The encodings are as LLVM assembles them.

    #[test]
    fn thumb_is_decoded() {
        check(
            Architecture::Thumb,
            &[
                ("bl .", 0xfffe_f7ff, 4, Call),
                ("blx r3", 0x4798, 2, Call),
                ("bx lr", 0x4770, 2, Jump),
                ("pop {r7, pc}", 0xbd80, 2, Jump),
                ("pop {r7}", 0xbc80, 2, Other),
                ("add pc, r1", 0x448f, 2, Jump),
                ("mov pc, r1", 0x468f, 2, Jump),
                ("bne .", 0xd1fe, 2, Jump),
                ("svc 0", 0xdf00, 2, Other),
                ("dmb sy", 0x8f5f_f3bf, 4, Other),
                ("ldrb r0, [r1, r2]", 0x5c88, 2, Access(whole(1), Some(whole(2)))),
                ("strh r0, [r5, #2]", 0x8068, 2, Access(whole(5), None)),
                ("ldm r4!, {r0, r1}", 0xcc03, 2, Access(whole(4), None)),
                ("ldr r0, [sp, #4]", 0x9801, 2, Other),
            ],
        );
    }

    #[test]
    fn riscv_is_decoded() {
        check(
            Architecture::Riscv32,
            &[
                ("jalr ra, 8(t1)", 0x0083_00e7, 4, Call),
                ("jalr zero, 8(t1)", 0x0083_0067, 4, Jump),
                ("bltu a0, a1, .", 0x00b5_6063, 4, Jump),
                ("lbu a0, 3(a1)", 0x0035_c503, 4, Access(whole(11), None)),
                ("remu a0, a1, a2", 0x02c5_f533, 4, Divide(whole(11), whole(12))),
                ("mulhu a0, a1, a2", 0x02c5_b533, 4, Other),
                ("c.lw a0, 0(a1)", 0x4188, 2, Access(whole(11), None)),
                ("c.jalr a1", 0x9582, 2, Call),
                ("c.jr ra", 0x8082, 2, Jump),
                ("c.beqz a0, .", 0xc101, 2, Jump),
                ("c.mv a0, a1", 0x852e, 2, Other),
            ],
        );
    }

    #[test]
    fn aarch64_is_decoded() {
        let narrow = |register| Operand { register, is_narrow: true };
        check(
            Architecture::Aarch64,
            &[
                ("bl .", 0x9400_0000, 4, Call),
                ("blr x8", 0xd63f_0100, 4, Call),
                ("ret", 0xd65f_03c0, 4, Jump),
                ("b.ne .", 0x5400_0001, 4, Jump),
                ("tbz w0, #1, .", 0x3608_0000, 4, Jump),
                ("nop", 0xd503_201f, 4, Other),
                ("ldrb w0, [x1, x2]", 0x3862_6820, 4, Access(whole(1), Some(whole(2)))),
                ("ldrb w0, [x1, w2, uxtw]", 0x3862_4820, 4, Access(whole(1), Some(narrow(2)))),
                ("ldp q0, q1, [x3]", 0xad40_0460, 4, Access(whole(3), None)),
                ("ld1b {z0.b}, p0/z, [x1]", 0xa400_a020, 4, Access(whole(1), None)),
                ("ldr x0, .", 0x5800_0000, 4, Other),
                ("udiv w0, w1, w2", 0x1ac2_0820, 4, Divide(narrow(1), narrow(2))),
                ("csel w0, w1, w2, eq", 0x1a82_0020, 4, Other),
            ],
        );
    }
}
