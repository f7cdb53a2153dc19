#![no_main]

dissent_fuzz::target!("bls", bls);
