-- The workload of train.lua, which reads the activation from the name.
return dofile(arg[0]:match "^(.-)[^/]*$" .. "workloads/train.lua")
