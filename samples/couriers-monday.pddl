; Four depots on a ring, with a slow short cut from the harbour to the hill.
(define (problem monday)
  (:domain couriers)
  (:objects bike van - courier
            books flowers - parcel
            harbour market hill station - depot)
  (:init (at bike harbour) (free bike) (at van station) (free van)
         (at books harbour) (at flowers market)
         (road harbour market) (= (minutes harbour market) 4) (road market harbour) (= (minutes market harbour) 4)
         (road market hill) (= (minutes market hill) 7) (road hill market) (= (minutes hill market) 3)
         (road hill station) (= (minutes hill station) 2) (road station hill) (= (minutes station hill) 6)
         (road station harbour) (= (minutes station harbour) 5) (road harbour station) (= (minutes harbour station) 5)
         (road harbour hill) (= (minutes harbour hill) 12)
         (= (total-cost) 0))
  (:goal (and (at books hill) (at flowers harbour)))
  (:metric minimize (total-cost)))
