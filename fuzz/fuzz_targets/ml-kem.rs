#![no_main]

dissent_fuzz::target!("ml-kem", ml_kem);
