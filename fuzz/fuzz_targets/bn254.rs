#![no_main]

dissent_fuzz::target!("bn254", bn254);
