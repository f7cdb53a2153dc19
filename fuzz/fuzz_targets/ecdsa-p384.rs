#![no_main]

dissent_fuzz::target!("ecdsa-p384", ecdsa);
