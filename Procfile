web: rackmatch dashboard --address 0.0.0.0 --port $PORT
