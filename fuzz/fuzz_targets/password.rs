#![no_main]

dissent_fuzz::target!("password", password);
