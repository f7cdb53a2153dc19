#![no_main]

dissent_fuzz::target!("groth16", groth16);
