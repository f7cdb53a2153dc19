#![no_main]

dissent_fuzz::target!("rsa", rsa);
