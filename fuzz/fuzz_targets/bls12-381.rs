#![no_main]

dissent_fuzz::target!("bls12-381", bls);
