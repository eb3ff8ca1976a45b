return { twice = require "sample.core" }
